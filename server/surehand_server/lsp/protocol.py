"""pygls's protocol, less the parts that we must do ourselves."""

from __future__ import annotations

from typing import Any

import attrs
from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
)
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, LanguageServerProtocol

# Its documents break lines at a form feed, and its commands go on running after a cancel.
_OURS = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.NOTEBOOK_DOCUMENT_DID_OPEN,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_EXECUTE_COMMAND,
)


@attrs.define
class _Reply:
    id: int | str
    jsonrpc: str
    result: Any = None


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        for method in _OURS:
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> Any:
        """A request with bad parameters gets an answer too."""
        if "jsonrpc" in data and str(data.get("method")).startswith("surehand/"):
            # pygls would turn the objects in these parameters into named tuples.
            named = data["method"], data["jsonrpc"], data.get("params")
            if "id" in data:
                return JsonRPCRequestMessage(data["id"], *named)
            return JsonRPCNotification(*named)
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                error = JsonRpcInvalidParams(f"The parameters of {data['method']} are not valid.")
                self._send_response(data["id"], error=error.to_response_error())
            return JsonRPCNotification("$/invalid", self.VERSION, None)

    def get_result_type(self, method: str) -> Any:
        """Keep the answer to one of our own requests as plain JSON."""
        return _Reply if method.startswith("surehand/") else super().get_result_type(method)

    def handle_message(self, message: Any) -> None:
        """Only `initialize` and `exit` are served at the start, and only `exit` at the end."""
        method = getattr(message, "method", None)
        error: JsonRpcException | None = None
        if self._shutdown and method not in (None, types.EXIT):
            error = JsonRpcInvalidRequest("The server has been shut down.")
        elif self._workspace is None and method not in (None, types.INITIALIZE, types.EXIT):
            code = types.ErrorCodes.ServerNotInitialized.value
            error = JsonRpcException("The first request must be `initialize`.", code)
        elif self._workspace is not None and method == types.INITIALIZE:
            error = JsonRpcInvalidRequest("The server is initialized already.")
        if error is None:
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=error.to_response_error())

    def reject_unparsed(self) -> None:
        error = JsonRpcParseError("The message is not JSON.").to_response_error()
        self._send_data({"jsonrpc": self.VERSION, "id": None, "error": error})
