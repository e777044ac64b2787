local edits = require("surehand.edits")
local jobs = require("surehand.jobs")
local server = require("surehand.server")
local views = require("surehand.views")

-- A plug-in manager may put this folder on the runtime path after plug-ins were loaded.
vim.cmd.runtime("plugin/surehand.lua")

local function client_of(context)
  return assert(vim.lsp.get_client_by_id(context.client_id))
end

--- The server tells of a rename's outcome just before it answers the request.
local announced

---@type vim.lsp.Config
return {
  cmd = { server.executable(), "server" },
  filetypes = { "python", "markdown", "rst", "text", "gitcommit" },
  root_markers = { "pyproject.toml", "setup.py", "setup.cfg", ".git" },
  root_dir = server.root_dir,
  init_options = { clientPrompts = true },
  capabilities = {
    experimental = { surehand = true }, -- we handle the `surehand/...` messages below
    workspace = { fileOperations = { willRename = true } }, -- for file explorers that send it
  },
  settings = { surehand = vim.empty_dict() },
  before_init = function(params, config)
    params.initializationOptions =
      vim.tbl_extend("keep", config.init_options, config.settings.surehand or {})
  end,
  commands = {
    ["surehand.client.run"] = function(command, context)
      local call = command.arguments[1]
      local arguments = call.arguments[1] or call.arguments
      jobs.run(client_of(context), { command = call.command, arguments = arguments })
    end,
  },
  handlers = {
    ["workspace/applyEdit"] = function(_, params, context)
      return edits.apply(params.edit, client_of(context))
    end,
    ["surehand/findings"] = function(_, listed)
      views.findings(listed)
    end,
    ["surehand/outcome"] = function(_, outcome)
      announced = server.without_nulls(outcome)
      if outcome.job == "move" then -- a file explorer applies that edit itself
        views.tell(outcome)
      end
    end,
    -- A file explorer blocks while it waits, so no question can be put. The outcome says why.
    ["surehand/ask"] = function()
      return vim.NIL
    end,
    ["textDocument/rename"] = function(fault, edit, context)
      local client, outcome = client_of(context), announced
      announced = nil
      if edit then
        local result = edits.apply(edit, client)
        if result.applied then
          return jobs.applied(client, outcome)
        end
        vim.notify(result.failureReason .. " Nothing is renamed.", vim.log.levels.WARN)
      elseif fault and outcome and outcome.job == "rename" then
        jobs.conclude(client, context.params.textDocument.uri, outcome)
      elseif fault then
        vim.notify(fault.message, vim.log.levels.WARN)
      end
    end,
  },
}
