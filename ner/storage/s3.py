"""Objects in S3 or a store that speaks its protocol. `ner.storage` documents the functions.

Credentials, endpoint, retries and checksums all come from boto3's usual settings.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import boto3
from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
from s3transfer.utils import S3_RETRYABLE_DOWNLOAD_ERRORS

from ner.errors import TroubletagError
from ner.storage.file import Conflict, File, Skip

BLOCK_BYTES = 4 << 20
FIRST_BLOCK_BYTES = 256 << 10  # A big file is often opened only for a look at its start.
DOWNLOAD_RETRIES = 4


@cache
def client() -> Any:
    return boto3.Session().client("s3")


def stat(uri: str) -> File | None:
    address = _address(uri)
    if not address["Key"]:
        return None
    with _explained("read", uri):
        try:
            head = client().head_object(**address)
        except ClientError as error:
            # An answer to HEAD has no body to name the cause. A listing fails with one.
            client().list_objects_v2(Bucket=address["Bucket"], Prefix=address["Key"], MaxKeys=1)
            if _code(error) == "404":
                return None
            raise
    return File(uri, head["ContentLength"], head["ETag"])


def walk(folder: str, skip: Skip) -> Iterator[File]:
    bucket, prefix = _address(folder + "/").values()
    with _explained("list", folder):
        for page in client().get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
            for entry in page.get("Contents", ()):
                names = entry["Key"].removeprefix(prefix).split("/")
                if names[-1] and not skip(names):  # Consoles mark a folder with an empty name.
                    yield File(f"s3://{bucket}/{entry['Key']}", entry["Size"], entry["ETag"])


def open_file(file: File) -> BinaryIO:
    return _Blocks(_Ranges(file), max(1, min(file.size, BLOCK_BYTES)))


def write(uri: str, data: bytes) -> None:
    with _explained("write", uri):
        client().put_object(**_address(uri), Body=data)


def write_if(uri: str, data: bytes, version: str | None) -> File:
    condition = {"IfMatch": version} if version else {"IfNoneMatch": "*"}
    with _explained("write", uri):
        try:
            return File(uri, len(data), client().put_object(**_address(uri), Body=data, **condition)["ETag"])
        except ClientError as error:
            if _code(error) not in ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"):
                raise
    # When the answer to a write is lost, boto3 sends it again and meets its own first attempt.
    found = stat(uri)
    if found and found.size == len(data) and open_file(found).read() == data:
        return found
    raise Conflict.at(uri)


def upload(path: Path, uri: str) -> None:
    with _explained("write", uri):
        client().upload_file(str(path), **_address(uri))


def delete(uri: str) -> None:
    with _explained("delete", uri):
        client().delete_object(**_address(uri))


class _Blocks(io.BufferedReader):
    def read1(self, size: int = -1) -> bytes:
        """The inherited one passes the buffer by, which would make a request of every small read."""
        return self.read(size)


class _Ranges(io.RawIOBase):
    """One version of an object, fetched by byte ranges."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.file.size)[whence]
        return self.position

    def readinto(self, buffer: Any) -> int:
        glance = self.position == 0 and self.file.size > BLOCK_BYTES
        data = self._next(min(len(buffer), FIRST_BLOCK_BYTES) if glance else len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._next(self.file.size)

    def _next(self, count: int) -> bytes:
        end = min(self.position + count, self.file.size)
        if end <= self.position:
            return b""
        with _explained("read", self.file.uri):
            # boto3 retries a request, but not a body that breaks off.
            for _ in range(DOWNLOAD_RETRIES):
                with suppress(*S3_RETRYABLE_DOWNLOAD_ERRORS):
                    return self._fetch(end)
            return self._fetch(end)

    def _fetch(self, end: int) -> bytes:
        answer = client().get_object(
            **_address(self.file.uri), Range=f"bytes={self.position}-{end - 1}", IfMatch=self.file.version
        )
        data: bytes = answer["Body"].read()
        self.position += len(data)
        return data


def _address(uri: str) -> dict[str, str]:
    bucket, _, key = uri.removeprefix("s3://").partition("/")
    return {"Bucket": bucket, "Key": key}


def _code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code"))


@contextmanager
def _explained(action: str, uri: str) -> Iterator[None]:
    try:
        yield
    except (ClientError, BotoCoreError, Boto3Error) as error:
        raise TroubletagError(f"cannot {action} {uri}: {_cause(error, uri)}") from error


def _cause(error: Exception, uri: str) -> str:
    code = _code(error) if isinstance(error, ClientError) else None
    if isinstance(error, NoCredentialsError):
        return "no AWS credentials found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
    if code == "NoSuchBucket":
        return f"there is no bucket {_address(uri)['Bucket']!r}; create it or correct its name"
    if code == "PreconditionFailed":
        return "it changed while the job ran; run again"
    return " ".join(str(error).split())
