"""The proxy that the environment names for a server, as curl reads it."""

from __future__ import annotations

import os
from base64 import b64encode
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from mori_common.errors import ClientError
from mori_common.hosts import is_this_machine


class Proxy(NamedTuple):
    host: str
    port: int
    headers: dict[str, str]


def proxy_for(server: SplitResult) -> Proxy | None:
    name = f"{server.scheme}_proxy"
    if not (url := _variable(name)) or _is_exempt(server.hostname or "", server.port):
        return None
    try:
        proxy = urlsplit(url if "://" in url else f"http://{url}")
        host, port = proxy.hostname, proxy.port or 80
        if proxy.scheme != "http" or not host:
            raise ValueError(proxy.scheme)
    except ValueError as error:
        raise ClientError(f"{name.upper()} must look like http://proxy.example.com:3128") from error
    login = unquote(f"{proxy.username}:{proxy.password or ''}").encode()
    signed_in = {"Proxy-Authorization": f"Basic {b64encode(login).decode()}"}
    return Proxy(host, port, signed_in if proxy.username else {})


def _variable(name: str) -> str:
    return (os.environ.get(name) or os.environ.get(name.upper(), "")).strip()


def _is_exempt(host: str, port: int | None) -> bool:
    entries = _variable("no_proxy").lower().replace(",", " ").split()
    return is_this_machine(host) or any(_covers(entry, host, port) for entry in entries)


def _covers(entry: str, host: str, port: int | None) -> bool:
    try:
        return ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        domain = entry.removesuffix(f":{port}").lstrip("*.")
        return entry == "*" or f".{host}".endswith(f".{domain}")
