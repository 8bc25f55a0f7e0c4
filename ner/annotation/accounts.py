"""Who may log in. Only a salted scrypt hash of each password is kept."""

import hashlib
import hmac
import re
import secrets
from pathlib import Path
from typing import Self

from ner.annotation.store import Store
from ner.errors import TroubletagError

SHORTEST_PASSWORD = 8
_COST = "16384$8$5"  # scrypt's n, r and p. Each hash records its own, so that they can be raised.
_NOBODY = f"scrypt${_COST}${'00' * 16}$"


class Accounts:
    def __init__(self, store: Store) -> None:
        self._store = store

    @classmethod
    def at(cls, folder: str | Path) -> Self:
        """The folder need not hold a project yet."""
        return cls(Store(folder))

    def names(self) -> list[str]:
        return [name for [name] in self._store.rows("SELECT name FROM accounts ORDER BY name")]

    def add(self, name: str, password: str) -> None:
        if not re.fullmatch(r"[\w.@+-]{1,64}", name):
            raise TroubletagError(f"{name!r} cannot name an account; use up to 64 letters, digits and .@+-_")
        if not self._change("INSERT OR IGNORE INTO accounts VALUES (?, ?)", name, _new_hash(password)):
            raise TroubletagError(f"the account {name!r} exists; `troubletag account password` changes it")

    def set_password(self, name: str, password: str) -> None:
        if not self._change("UPDATE accounts SET password = ? WHERE name = ?", _new_hash(password), name):
            raise _unknown(name)

    def remove(self, name: str) -> None:
        """Its labels stay."""
        if not self._change("DELETE FROM accounts WHERE name = ?", name):
            raise _unknown(name)

    def check(self, name: str, password: str) -> bool:
        """An unknown name takes as long as a wrong password."""
        recipe, _, expected = (self._hash_of(name) or _NOBODY).rpartition("$")
        return hmac.compare_digest(_digest(password, recipe), expected)

    def stamp(self, name: str) -> str | None:
        """Changes with the password, so that a login can be made to end with it."""
        stored = self._hash_of(name)
        return stored and hashlib.sha256(stored.encode()).hexdigest()

    def _hash_of(self, name: str) -> str | None:
        rows = name.isprintable() and self._store.rows("SELECT password FROM accounts WHERE name = ?", name)
        return rows[0][0] if rows else None

    def _change(self, statement: str, *values: str) -> bool:
        with self._store.writing() as db:
            return db.execute(statement, values).rowcount > 0


def _unknown(name: str) -> TroubletagError:
    return TroubletagError(f"there is no account {name!r}; `troubletag account list` shows them")


def _new_hash(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise TroubletagError(f"the password is too short; give at least {SHORTEST_PASSWORD} characters")
    recipe = f"scrypt${_COST}${secrets.token_hex(16)}"
    return f"{recipe}${_digest(password, recipe)}"


def _digest(password: str, recipe: str) -> str:
    _, n, r, p, salt = recipe.split("$")
    secret = password.encode(errors="surrogatepass")
    return hashlib.scrypt(secret, salt=bytes.fromhex(salt), n=int(n), r=int(r), p=int(p), dklen=32).hex()
