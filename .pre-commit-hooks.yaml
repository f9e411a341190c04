- id: wf-sync-check
  name: wf-sync check
  description: Check the workflow documents and required blocks, without the network.
  entry: wf-sync check
  language: python
  pass_filenames: false
  always_run: true
