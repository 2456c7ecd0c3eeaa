"""Connections go only to this test's own server. The guards are checked without opening any."""

import asyncio
import json
import socket

import pytest
from yarl import URL

from ownbench.providers import host_proxy
from ownbench.providers.proxy import AllowedHosts

BODY = json.dumps({"model": "m", "messages": []})


@pytest.mark.parametrize(
    ("listed", "host", "port", "allowed"),
    [
        ("example.com", "example.com", 443, True),
        ("Example.com", "EXAMPLE.com.", 80, True),
        ("example.com", "example.com", 22, False),
        ("example.com", "docs.example.com", 443, False),
        ("example.com:8443", "example.com", 8443, True),
        ("example.com:8443", "example.com", 443, False),
        ("*.example.com", "a.b.example.com", 443, True),
        ("*.example.com", "example.com", 443, False),
        ("*.example.com", "badexample.com", 443, False),
        ("*.example.com", "a.example.com.test", 443, False),
        ("*", "example.com", 443, False),
        ("[::1]:8000", "::1", 8000, True),
    ],
)
def test_only_listed_names_and_ports_are_allowed(listed, host, port, allowed):
    assert AllowedHosts([listed]).has_name(host, port) is allowed


@pytest.mark.parametrize(
    ("listed", "address", "allowed"),
    [
        ("example.com", "93.184.215.14", True),
        *(("example.com", each, False) for each in ["127.0.0.1", "::1", "::ffff:10.0.0.1", "0.0.0.0"]),
        *(("example.com", each, False) for each in ["192.168.0.1", "169.254.0.9", "100.64.0.1", "fe80::1"]),
        ("localhost", "127.0.0.1", True),
        ("localhost:8000", "127.0.0.1", False),
        ("localhost", "10.0.0.1", False),
        ("10.0.0.1", "10.0.0.1", True),
        ("*.1", "10.0.0.1", False),
    ],
)
def test_a_private_address_must_itself_be_listed(listed, address, allowed):
    assert AllowedHosts([listed]).has_address(address, 443) is allowed


def exchange(hosts, request):
    async def exchanging():
        async with host_proxy(hosts) as proxy:
            ours, theirs = socket.socketpair()
            await asyncio.get_running_loop().connect_accepted_socket(proxy, theirs)
            reader, writer = await asyncio.open_connection(sock=ours)
            writer.write(request.encode())
            answer = await asyncio.wait_for(reader.read(), 10)
            writer.close()
            return answer.decode()

    return asyncio.run(exchanging())


def post(target, headers):
    return (
        f"POST {target}/chat/completions HTTP/1.1\r\n{headers}\r\nContent-Length: {len(BODY)}\r\n\r\n{BODY}"
    )


def test_plain_http_goes_to_the_host_in_its_address(server):
    address = URL(server.url).authority
    answer = exchange([address], post(server.url, "Host: other.test\r\nProxy-Authorization: x"))
    assert "I don't know." in answer
    assert server.requests[0].headers["host"] == address
    assert "proxy-authorization" not in server.requests[0].headers


def test_connect_opens_a_tunnel(server):
    address = URL(server.url).authority
    inner = post("/v1", "Host: a\r\nConnection: close")
    answer = exchange([address], f"CONNECT {address} HTTP/1.1\r\n\r\n{inner}")
    assert answer.startswith("HTTP/1.1 200 Connection established\r\n\r\nHTTP/1.1 200 OK")


@pytest.mark.parametrize(
    ("line", "status", "reason"),
    [
        ("CONNECT {} HTTP/1.1", 403, "is not in allow_hosts"),
        ("GET http://{}/ HTTP/1.1", 403, "is not in allow_hosts"),
        ("GET / HTTP/1.1", 400, "takes CONNECT"),
        ("CONNECT {}x HTTP/1.1", 400, "takes CONNECT"),
        ("hello", 400, "takes CONNECT"),
    ],
)
def test_a_refusal_gives_its_reason(server, line, status, reason):
    answer = exchange(["docs.invalid"], line.format(URL(server.url).authority) + "\r\n\r\n")
    assert answer.startswith(f"HTTP/1.1 {status} ")
    assert reason in answer


def test_an_agent_in_a_box_reaches_an_allowed_host(shop, server):
    script = f"""
    python - <<'END'
    import os, urllib.request
    del os.environ["NO_PROXY"], os.environ["no_proxy"]
    print(urllib.request.urlopen("{server.url}/chat/completions", b'{BODY}').read())
    END
    """
    shop.attempt(script, allow_hosts=[URL(server.url).authority])
    assert len(server.requests) == 1
