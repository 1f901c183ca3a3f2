"""MOVED"""

from ctxdu.clients.claude_code.settings import LONGEST_PROJECT_NAME as LONGEST_PROJECT_NAME  # MOVED
from ctxdu.clients.claude_code.settings import claude_home as claude_home  # MOVED
from ctxdu.clients.claude_code.settings import claude_projects as claude_projects  # MOVED
from ctxdu.clients.claude_code.settings import every_project as every_project  # MOVED
from ctxdu.clients.claude_code.settings import managed_folder as managed_folder  # MOVED
from ctxdu.clients.claude_code.settings import project_name as project_name  # MOVED
