"""MkDocs hooks that give the site the repository's own layout, so that one relative link works in both."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parent.parent


def on_files(files: Files, config: Any) -> Files:
    """Keep the theme's files, and add the pages and whatever they link to, each under its path from the root."""
    pages = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
    linked = {
        (page.parent / target).resolve()
        for page in pages
        for target in re.findall(r'(?:\]\(|src=")([^)#"\s]+)', page.read_text("utf-8"))
    }
    sources = [path for path in sorted({*pages, *linked}) if path.is_file() and path.is_relative_to(ROOT)]
    ours = [
        File(path.relative_to(ROOT).as_posix(), str(ROOT), config.site_dir, config.use_directory_urls)
        for path in sources
    ]
    return Files([*(file for file in files if file.src_dir != config.docs_dir), *ours])
