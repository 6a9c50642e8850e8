"""`jupyter paddock …`"""

import argparse


def main() -> int:
    parser = argparse.ArgumentParser(prog="jupyter paddock")
    commands = parser.add_subparsers(required=True, dest="command")
    demo = commands.add_parser(
        "demo",
        help="try Paddock without an account",
        description="Runs JupyterLab and the real Claude Code against a scripted model, in a "
        "folder that is deleted afterwards. Other options, such as --port, go to JupyterLab.",
    )
    demo.add_argument("--no-browser", action="store_true", help="only print the address")
    check = commands.add_parser(
        "doctor",
        help="check the installation, the sign-in, the engines and the storage",
        description="Reads Jupyter's configuration, and takes settings such as "
        "--PaddockApp.storage_dir=FOLDER too. Exits with 1 if it finds a fault.",
    )
    check.add_argument(
        "--live",
        action="store_true",
        help="also try a reply, a tool call, a fork, a resume and a picture, which spends tokens",
    )
    arguments, options = parser.parse_known_args()
    if arguments.command == "doctor":
        from paddock_jupyter.doctor import doctor

        return doctor(options, live=arguments.live)
    from paddock_jupyter.demo import launcher

    return launcher.run(options, open_browser=not arguments.no_browser)
