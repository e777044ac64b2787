local edits = require("surehand.edits")
local jobs = require("surehand.jobs")
local server = require("surehand.server")

-- A plug-in manager may put this folder on the runtime path after plug-ins were loaded.
vim.cmd.runtime("plugin/surehand.lua")

---@type vim.lsp.Config
return {
  cmd = { server.executable(), "server" },
  filetypes = { "python", "markdown", "rst", "text", "gitcommit" },
  root_markers = { "pyproject.toml", "setup.py", "setup.cfg", ".git" },
  root_dir = server.root_dir,
  init_options = { clientPrompts = true },
  settings = { surehand = vim.empty_dict() },
  before_init = function(params, config)
    params.initializationOptions =
      vim.tbl_extend("keep", config.init_options, config.settings.surehand or {})
  end,
  commands = {
    ["surehand.client.run"] = function(command, context)
      local call = command.arguments[1]
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      jobs.run(client, call.command, call.arguments[1] or call.arguments)
    end,
  },
  handlers = {
    ["workspace/applyEdit"] = function(_, params, context)
      return edits.apply(params.edit, assert(vim.lsp.get_client_by_id(context.client_id)))
    end,
    ["textDocument/rename"] = function(refusal, edit, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      local asked = context.params
      if edit then
        edits.apply(edit, client)
      elseif refusal then
        -- As a job, a refusal also lists its places, and lets the user settle each doubt.
        jobs.run(client, "surehand.rename", {
          uri = asked.textDocument.uri,
          range = { start = asked.position, ["end"] = asked.position },
          newName = asked.newName,
        })
      end
    end,
  },
}
