"""What Claude Code loads: its settings, instruction files, memory and MCP servers."""

from ctxdu.clients.claude_code.home import managed_folder
from ctxdu.clients.claude_code.instructions import add_instructions
from ctxdu.clients.claude_code.listing import add_listing
from ctxdu.clients.claude_code.memory import add_memory
from ctxdu.clients.claude_code.plugins import plugin_folders
from ctxdu.clients.claude_code.servers import add_servers
from ctxdu.clients.claude_code.settings import settings_for
from ctxdu.clients.claude_code.startup_history import skills_invoked_by, tools_sent_for_server
from ctxdu.clients.claude_code.startup_model import assumed_model
from ctxdu.clients.startup.loaded import Startup
from ctxdu.clients.startup.rules import StartupRules
from ctxdu.clients.startup.site import Site

RULES = "Claude Code 2.1.277"  # The version whose behaviour these modules follow.


def load(site: Site) -> Startup:
    settings = settings_for((site.root, site.folder), site.environment, site.settings)
    assumed = assumed_model(site, settings)
    startup = Startup(
        rules=RULES, settings_file=".claude/settings.json", model=assumed.model, assumed=assumed
    )
    add_instructions(site, startup, settings)
    plugins = plugin_folders(site, settings)
    add_listing(site, startup, settings, plugins)
    add_memory(site, startup, settings)
    add_servers(site, startup, settings, plugins)
    return startup


STARTUP_RULES = StartupRules(
    load=load,
    markers=("CLAUDE.md", ".claude", "CLAUDE.local.md", ".mcp.json"),
    usual_model="claude",
    managed_folder=managed_folder,
    skills_invoked_by=skills_invoked_by,
    tools_sent_for_server=tools_sent_for_server,
)
