# An orchestrator halfway through shipping version 4.2 of a billing service.
budget: 2000
budgets: {skill_index: 600, working_memory: 800}
skill_index: skills/
plan: PLAN.md
working_memory: results.jsonl
