"""The twin of `register` in `../python.rs`."""

import crewlab
from crewlab.monitors import Answered, Client, Linearizable, Register


class Server(crewlab.Node):
    def on_message(self, src, message):
        request, register = message["request"], self.load(Register())
        result = register.apply(request["operation"])
        self.store(register)
        self.send(src, {"response": {"id": request["id"], "result": result}})


system = crewlab.System(
    "register",
    {
        "server": Server(),
        "ann": Client("server", [{"write": 1}, "read"], retries=True),
        "bob": Client("server", ["read"], retries=True),
    },
    {"linearizable": Linearizable(Register()), "answered": Answered.calls()},
    fifo=True,
    forgeries=[("server", "bob", {"response": {"id": 1, "result": 2}})],
)
