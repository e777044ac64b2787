-- Asks, through vim.ui, for what a job still lacks. If the user backs out, nothing runs.
local doubts = require("surehand.doubts")
local server = require("surehand.server")
local views = require("surehand.views")

local M = {}

--- The server knows the questions. `call.ask` names options to ask for as well, and `call.words`
--- answers the first question.
function M.complete(client, call, run)
  local params = { command = call.command, arguments = call.arguments, ask = call.ask }
  client:request("surehand/prepare", params, function(fault, prepared)
    if fault then
      return vim.notify(fault.message, vim.log.levels.WARN)
    end
    local prompt = server.without_nulls(prepared).prompt
    if not prompt then
      return run(prepared.arguments)
    end
    local function answered(text)
      if text and (prompt.optional or vim.trim(text) ~= "") then
        prepared.arguments[prompt.key] = vim.trim(text)
        params.arguments = prepared.arguments
        M.complete(client, params, run)
      end
    end
    if call.words then
      return answered(call.words)
    end
    vim.ui.input({
      prompt = prompt.prompt .. (vim.endswith(prompt.prompt, "?") and " " or ": "),
      default = prompt.value,
      completion = prompt.key == "to" and "file" or nil,
    }, answered)
  end)
end

--- Puts an outcome's question, and gives the arguments that run its job again, or nothing.
function M.answer(outcome, run)
  if outcome.doubts then
    return doubts.settle(outcome, run)
  end
  local draft = outcome.diff ~= "" and views.diff(outcome, "Surehand asks about this edit")
  vim.cmd.redraw()
  vim.ui.select(vim.fn.range(1, #outcome.choices), {
    prompt = outcome.summary,
    format_item = function(index)
      return vim.trim(outcome.choices[index] .. "  " .. outcome.answers[index].reason)
    end,
  }, function(index)
    if draft and vim.api.nvim_buf_is_valid(draft) then
      vim.api.nvim_buf_delete(draft, {})
    end
    run(index and outcome.answers[index].arguments)
  end)
end

return M
