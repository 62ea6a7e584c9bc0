# Build with `python scripts/run.py docs`. Paths in `nav` are from the repository's root; see scripts/site_hooks.py.
site_name: fringe-engine
site_dir: build/site
use_directory_urls: false
hooks: [scripts/site_hooks.py]

theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: README.md
  - Start:
      - docs/tutorial.md
      - docs/guide.md
      - docs/recipes.md
      - docs/demos.md
      - docs/migrating.md
  - Maps:
      - docs/formats.md
      - docs/floors.md
      - docs/meshes.md
      - docs/voxels.md
      - docs/levels.md
  - Moving units:
      - docs/agents.md
      - docs/crowds.md
  - Releasing a game:
      - docs/shipping.md
      - docs/platforms.md
  - Look up:
      - docs/reference.md
      - docs/command.md
      - docs/performance.md
      - CHANGELOG.md
  - Inside:
      - docs/architecture.md
      - docs/paper.md
      - CONTRIBUTING.md
