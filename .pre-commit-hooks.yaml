- id: ctxdu-check
  name: ctxdu check
  description: Fail when what an agent loads at start-up exceeds its limits.
  entry: ctxdu check
  language: python
  pass_filenames: false
  # An import can name any file, so no pattern could say which changes matter.
  always_run: true
- id: ctxdu-check-all
  name: ctxdu check, for every client
  description: The same check, for every client that ctxdu can review.
  entry: ctxdu check --client all
  language: python
  pass_filenames: false
  always_run: true
