"""From strings to sentences, tokens and what each word's spelling shows."""

# A model is only right on the tokens that it learned from. Raise this when a rule of `tokens` changes.
TOKENIZER_VERSION = 1
