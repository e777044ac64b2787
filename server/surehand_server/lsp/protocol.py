"""pygls's protocol, less the parts that we must do ourselves."""

from __future__ import annotations

from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
)
from pygls.protocol import JsonRPCNotification, LanguageServerProtocol

# Its documents break lines at a form feed, and its commands go on running after a cancel.
_OURS = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_EXECUTE_COMMAND,
)


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        for method in _OURS:
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> Any:
        """A request with bad parameters gets an answer too."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                error = JsonRpcInvalidParams(f"The parameters of {data['method']} are not valid.")
                self._send_response(data["id"], error=error.to_response_error())
            return JsonRPCNotification("$/invalid", self.VERSION, None)

    def handle_message(self, message: Any) -> None:
        if self._shutdown and hasattr(message, "id") and hasattr(message, "method"):
            error = JsonRpcInvalidRequest("The server has been shut down.")
            self._send_response(message.id, error=error.to_response_error())
        else:
            super().handle_message(message)

    def reject_unparsed(self) -> None:
        error = JsonRpcParseError("The message is not JSON.").to_response_error()
        self._send_data({"jsonrpc": self.VERSION, "id": None, "error": error})
