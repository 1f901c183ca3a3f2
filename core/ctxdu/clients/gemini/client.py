"""Gemini CLI as a client."""

from ctxdu.clients.protocol import Client


class Gemini(Client):
    name = "gemini"
    title = "Gemini CLI"
    compact_command = "/compress"


CLIENT = Gemini()
