"""A kernel for another language than Python. It runs nothing, and keeps no history."""

from ipykernel.kernelapp import IPKernelApp
from ipykernel.kernelbase import Kernel


class EchoKernel(Kernel):
    implementation = "echo"
    implementation_version = "1"
    banner = ""
    language_info = {"name": "echo"}  # noqa: RUF012

    async def do_execute(self, code, silent, *_, **__):
        return {"status": "ok", "execution_count": self.execution_count, "payload": []}


if __name__ == "__main__":
    IPKernelApp.launch_instance(kernel_class=EchoKernel)
