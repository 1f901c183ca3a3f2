"""How a skill's own files can keep it out of a listing. Each client honours some of these."""

FRONT_MATTER_LINE = "disable-model-invocation: true"  # Claude Code.
POLICY_FILE = "agents/openai.yaml"  # Codex. It lies in the skill's folder.
POLICY_LINES = ("policy:", "  allow_implicit_invocation: false")
