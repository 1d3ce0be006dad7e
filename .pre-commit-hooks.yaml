- id: sitetrie
  name: sitetrie
  description: Check the links of the repository's Markdown, as GitHub or its site generator will publish it.
  entry: sitetrie check
  language: node
  # Moving a page or renaming a heading breaks links in files that the commit does not touch, so every file is checked.
  pass_filenames: false
  # A commit that only deletes files has no file names at all.
  always_run: true
