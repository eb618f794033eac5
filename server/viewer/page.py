"""The page and its files, which hold no memory and so need no token."""

from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Response

# Not the `mimetypes` module: on Windows it reads the registry, which may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser refuses to turn any string into markup or code.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def protect(response: Response) -> None:
    response.headers.update(_HEADERS)


def routes() -> APIRouter:
    router = APIRouter()
    # Read once, so that no request ever names a path on disk.
    served = {}
    for file in (files(__package__) / "static").iterdir():
        suffix = PurePath(file.name).suffix
        if suffix in _TYPES:
            served[file.name] = file.read_bytes(), _TYPES[suffix]

    @router.get("/viewer/static/{name}")
    async def static(name: str) -> Response:
        if name not in served:
            raise HTTPException(404, "The viewer has no such file.")
        content, kind = served[name]
        return Response(content, media_type=kind, headers=_HEADERS)

    @router.get("/viewer")
    @router.get("/viewer/")
    async def page() -> Response:
        return await static("index.html")

    return router
