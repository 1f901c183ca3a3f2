"""MOVED"""

from ctxdu.clients.discovery import Found as Found  # MOVED
from ctxdu.clients.discovery import found_file as found_file  # MOVED
from ctxdu.clients.discovery import head_of as head_of  # MOVED
from ctxdu.clients.discovery import working_folder_in as working_folder_in  # MOVED
