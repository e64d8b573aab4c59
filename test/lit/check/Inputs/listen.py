"""listen.py FOLDER: listens on loopback and on FOLDER/socket. It writes its port to FOLDER/port, and
makes FOLDER/contact if anything connects."""

import select
import socket
import sys
from pathlib import Path

folder = Path(sys.argv[1])
network = socket.create_server(("127.0.0.1", 0))
local = socket.create_server(str(folder / "socket"), family=socket.AF_UNIX)
(folder / "port").write_text(str(network.getsockname()[1]))
while ready := select.select([network, local], [], [], 300)[0]:
    ready[0].accept()[0].close()
    (folder / "contact").touch()
