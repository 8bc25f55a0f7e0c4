"""The search and annotation pages. `server.Address` and `app.create_app` are the way in."""

from importlib.util import find_spec

from ner.errors import TroubletagError

if not all(map(find_spec, ("fastapi", "jinja2", "python_multipart", "uvicorn"))):
    raise TroubletagError('the web pages need the extra "web"; install it with: pip install ".[web]"')
