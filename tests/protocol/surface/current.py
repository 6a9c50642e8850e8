from protocol.surface import http, lab, python, tools


def current_surface(server):
    """The server must have been started with `tools.SERVER_OPTIONS`."""
    return (
        http.route_surface()
        | http.event_surface()
        | python.name_surface()
        | python.setting_surface()
        | python.command_line_surface()
        | lab.command_surface()
        | tools.tool_surface(server)
    )
