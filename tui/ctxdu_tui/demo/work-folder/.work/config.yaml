context:
  max_tokens_per_task: 1000
  progress_history: 10
  prune_completed_tasks: true
