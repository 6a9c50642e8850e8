# A JupyterHub whose users have Paddock. Add your own authenticator and spawner.
import os
import sys

c = get_config()  # noqa: F821

# The engines' account, which each user's server and its commands can read.
names = ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN")
c.Spawner.environment = {name: os.environ[name] for name in names if name in os.environ}

# On the command line, these overrule a user's own configuration.
c.Spawner.args = [
    "--PaddockApp.allowed_engines=claude",
    "--PaddockApp.daily_cost_usd=20",
    "--PaddockApp.lock_budgets=True",
    "--PaddockApp.max_idle_engines=1",
]

# A turn that works counts as activity, so the culler spares its server.
idle_seconds = int(os.environ.get("IDLE_SECONDS", "3600"))
c.JupyterHub.services = [
    {
        "name": "idle-culler",
        "command": [sys.executable, "-m", "jupyterhub_idle_culler", f"--timeout={idle_seconds}"],
    }
]
c.JupyterHub.load_roles = [
    {
        "name": "idle-culler",
        "scopes": ["list:users", "read:users:activity", "read:servers", "delete:servers"],
        "services": ["idle-culler"],
    }
]
