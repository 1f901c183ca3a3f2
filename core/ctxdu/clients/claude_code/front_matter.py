"""How Claude Code reads the front matter of skills, commands, agents and rules."""

import re

from ctxdu.clients.startup.front_matter import Parser

PARSER = Parser(
    quotes=re.compile(
        r"""
        ^(?P<key>[A-Za-z_-]+):[ \t]+
        (?! [ \t] | ".*"$ | '.*'$ | [|>][+-]?$ )     # Neither quoted nor the start of a block,
        (?= .*(?: :[ ] | [{}\[\]*&\#!|>%@`] ) )      # and with something that YAML gives a meaning.
        (?P<value>.+)
        """,
        re.M | re.X,
    )
)
