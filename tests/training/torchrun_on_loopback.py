"""torchrun, with its store on loopback. By itself it listens on every interface.

Servers that ask to be multi-tenant share a port within a process, and torchrun's does. So it takes
over the one made here.
"""

import socket
import sys

from torch.distributed import TCPStore, run


def main() -> None:
    arguments = run.parse_args(sys.argv[1:])
    address = (arguments.master_addr, arguments.master_port)
    stores = []
    if arguments.node_rank == 0:
        stores.append(
            TCPStore(
                *address,
                is_master=True,
                wait_for_workers=False,
                multi_tenant=True,
                use_libuv=False,  # The libuv server of PyTorch 2.7 takes no socket.
                master_listen_fd=socket.create_server(address).detach(),
            )
        )
    run.run(arguments)


if __name__ == "__main__":
    main()
