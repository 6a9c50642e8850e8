"""A Python kernel that, like R's, asks for input even when the request forbids it.

Like R's too, it heeds an interrupt only once it has been answered.
"""

import signal

from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp


class AskingKernel(IPythonKernel):
    def raw_input(self, prompt=""):
        interrupts = []
        handler = signal.signal(signal.SIGINT, lambda *_: interrupts.append(True))
        self._allow_stdin = True
        try:
            answer = super().raw_input(prompt)
        finally:
            signal.signal(signal.SIGINT, handler)
        if interrupts:
            raise KeyboardInterrupt
        return answer


if __name__ == "__main__":
    IPKernelApp.launch_instance(kernel_class=AskingKernel)
