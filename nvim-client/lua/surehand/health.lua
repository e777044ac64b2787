-- `:checkhealth surehand`
local server = require("surehand.server")

local M = {}

local DOCTOR_MILLISECONDS = 60000

--- The server's own `doctor`, with the settings that the editor gives it.
local function doctor(cmd, settings)
  local command = vim.list_slice(cmd, 1, vim.fn.index(cmd, "server"))
  vim.list_extend(command, { "doctor", "--json" })
  for _, key in ipairs({ "python", "model" }) do
    vim.list_extend(command, settings[key] and { "--" .. key, settings[key] } or {})
  end
  local options = { text = true, env = { SUREHAND_HOST = settings.host } }
  local result = vim.system(command, options):wait(DOCTOR_MILLISECONDS)
  local is_json, outcome = pcall(vim.json.decode, result.stdout or "")
  if not is_json then
    return vim.health.error("The server does not run: " .. (result.stderr or ""), server.INSTALL)
  end
  for _, check in ipairs(outcome.checks) do
    local text = check.name .. (check.detail ~= "" and ": " .. check.detail or "")
    vim.health[check.passed and "ok" or "warn"](text)
  end
  vim.health.info(outcome.summary)
end

function M.check()
  vim.health.start("Surehand")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Surehand needs Neovim 0.11 or later.")
  end
  local config = vim.lsp.config.surehand
  if vim.fn.executable(config.cmd[1]) == 0 then
    return vim.health.error(("`%s` is not found."):format(config.cmd[1]), server.INSTALL)
  end
  vim.health.ok("server: " .. vim.fn.exepath(config.cmd[1]))
  if vim.lsp.is_enabled and not vim.lsp.is_enabled("surehand") then
    vim.health.warn("Surehand is not enabled.", 'Add vim.lsp.enable("surehand") to init.lua.')
  end
  local client = vim.lsp.get_clients({ name = "surehand" })[1]
  doctor(config.cmd, (client or config).settings.surehand or {})
end

return M
