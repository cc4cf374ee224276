"""A proxy on loopback that ends TLS, and passes all else on, WebSockets included."""

import asyncio
import ssl
import subprocess
from contextlib import closing, contextmanager, suppress

from judgekit.judging import background


@contextmanager
def tls_proxy(port, folder):
    """Gives its https address. Its certificate is self-signed."""
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out cert"
    subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(folder / "cert", folder / "key")

    async def copy(reader, writer):
        with closing(writer), suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)

    async def relay(reader, writer):
        with closing(writer), suppress(OSError):
            from_app, to_app = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(copy(reader, to_app), copy(from_app, writer))

    server = background.run(asyncio.start_server(relay, "127.0.0.1", 0, ssl=tls))
    try:
        yield f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        background.loop().call_soon_threadsafe(server.close)
