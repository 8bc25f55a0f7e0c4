// One sentence being labelled: its marks, the selected words, and how both are drawn.
// Offsets count code points, as on the server. They come from the task's tokens and never from the
// browser's selection, which counts UTF-16 units and may drop a carriage return.

export const words = (label) => label[0] + label.slice(1).toLowerCase().replaceAll("_", " ");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const overlap = (span, start, end) => span.start < end && start < span.end;

export class Sentence {
  #characters;
  #earlierSpans = [];
  // The selection runs between two tokens, of which `#head` is the one that moves. -1 is no selection.
  #anchor = -1;
  #head = -1;

  // `revisited`: this account has already saved or skipped it.
  constructor(task, revisited = false) {
    Object.assign(this, task, { revisited });
    this.#characters = Array.from(task.text);
  }

  get #selected() {
    return [Math.min(this.#anchor, this.#head), Math.max(this.#anchor, this.#head)];
  }

  #offsets(first, last) {
    return [this.tokens[first][0], this.tokens[last][1]];
  }

  #slice(start, end) {
    return this.#characters.slice(start, end).join("");
  }

  #spanAt(token) {
    return this.spans.find((span) => overlap(span, ...this.tokens[token]));
  }

  #within(token) {
    return Math.max(0, Math.min(token, this.tokens.length - 1));
  }

  #selectSpan(span) {
    this.#anchor = this.tokens.findIndex((token) => overlap(span, ...token));
    this.#head = this.tokens.findLastIndex((token) => overlap(span, ...token));
  }

  // A word, or the whole mark that it is part of.
  select(token) {
    const span = this.#spanAt(token);
    if (span) this.#selectSpan(span);
    else this.#anchor = this.#head = token;
  }

  selectBetween(anchor, head) {
    [this.#anchor, this.#head] = [anchor, head];
  }

  extendTo(token) {
    this.selectBetween(this.#anchor < 0 ? token : this.#anchor, token);
  }

  deselect() {
    this.selectBetween(-1, -1);
  }

  move(step) {
    const [first, last] = this.#selected;
    if (step > 0) this.select(this.#within(last + 1));
    else this.select(this.#within(first < 0 ? Infinity : first - 1));
  }

  extend(step) {
    this.extendTo(this.#within(this.#head + step));
  }

  jump(step) {
    const here = this.tokens[this.#selected[0]]?.[0] ?? -step * Infinity;
    const span =
      step > 0 ? this.spans.find(({ start }) => start > here) : this.spans.findLast(({ start }) => start < here);
    if (span) this.#selectSpan(span);
  }

  // Gives the selection a class, in place of any marks that it touches. With no class, only removes them.
  mark(label) {
    if (this.#head < 0) return;
    const [start, end] = this.#offsets(...this.#selected);
    const kept = this.spans.filter((span) => !overlap(span, start, end));
    if (!label && kept.length === this.spans.length) return;
    this.#earlierSpans.push(this.spans);
    this.spans = label ? [...kept, { start, end, label }].sort((a, b) => a.start - b.start) : kept;
  }

  // False if there was no edit left to undo.
  undoEdit() {
    const spans = this.#earlierSpans.pop();
    this.spans = spans ?? this.spans;
    return Boolean(spans);
  }

  // For screen readers.
  describeSelection() {
    if (this.#head < 0) return "";
    const label = this.#spanAt(this.#head)?.label;
    return `${this.#slice(...this.#offsets(...this.#selected))}: ${label ? words(label) : "no class"}`;
  }

  draw(colours) {
    const [first, last] = this.#selected;
    const drawn = document.createDocumentFragment();
    let [parent, open, reached] = [drawn, undefined, 0];
    this.tokens.forEach(([start, end], token) => {
      const span = this.#spanAt(token);
      if (span !== open) parent = drawn;
      const inside = token > first && token <= last;
      parent.append(element("span", { className: inside ? "selected" : "" }, this.#slice(reached, start)));
      if (span && span !== open) {
        parent = drawn.appendChild(element("mark", { className: `entity ${colours[span.label]}` }));
        parent.dataset.label = words(span.label);
      }
      const word = element("span", { className: inside || token === first ? "selected" : "" });
      word.dataset.token = token;
      parent.appendChild(word).append(this.#slice(start, end));
      [open, reached] = [span, end];
    });
    drawn.append(this.#slice(reached));
    return drawn;
  }
}
