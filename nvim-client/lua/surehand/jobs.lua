-- Runs a job from its first prompt to its outcome on the screen.
local prompts = require("surehand.prompts")
local views = require("surehand.views")

local M = {}

local COMMANDS = { add = "addFeature", ["write-tests"] = "writeTests", unclear = "do" }
local MAY_ASK_A_MODEL = { "surehand.addFeature", "surehand.repair", "surehand.do" }

--- The requests under way, by their progress token.
local running = {}
local count = 0

function M.command_of(job)
  return "surehand." .. (COMMANDS[job] or job)
end

vim.api.nvim_create_autocmd("LspProgress", {
  group = vim.api.nvim_create_augroup("surehand.progress", {}),
  callback = function(event)
    local step = event.data.params.value
    if running[event.data.params.token] and step.kind == "report" and step.message then
      local line = ("Surehand: %s (:Surehand cancel)"):format(step.message:gsub("%s+", " "))
      vim.api.nvim_echo({ { vim.fn.strcharpart(line, 0, vim.v.echospace) } }, false, {})
    end
  end,
})

local function request(client, command, arguments, on_outcome)
  count = count + 1
  local token = "surehand-" .. count
  local params = { command = command, arguments = { arguments }, workDoneToken = token }
  local is_sent, id = client:request("workspace/executeCommand", params, function(fault, outcome)
    running[token] = nil
    if fault then
      return vim.notify("Surehand: " .. fault.message, vim.log.levels.ERROR)
    end
    on_outcome(outcome)
  end)
  if not is_sent then
    return vim.notify("Surehand's server has stopped.", vim.log.levels.ERROR)
  end
  running[token] = { client = client, id = id }
end

local execute

local function conclude(client, uri, outcome)
  if #outcome.findings > 0 or outcome.job == "review" then
    views.quickfix(outcome)
  end
  if #outcome.choices == 0 or not vim.list_contains({ "question", "refused" }, outcome.status) then
    return views.tell(outcome)
  end
  prompts.answer(outcome, function(arguments)
    execute(client, M.command_of(outcome.job), vim.tbl_extend("keep", arguments, { uri = uri }))
  end)
end

function execute(client, command, arguments)
  local function finish(outcome)
    conclude(client, arguments.uri, outcome)
  end
  local dry_run = vim.list_contains(MAY_ASK_A_MODEL, command) or nil
  request(client, command, vim.tbl_extend("keep", arguments, { dryRun = dry_run }), function(outcome)
    local function settle(accepted)
      if not accepted then
        return vim.notify("Rejected. Nothing changed.")
      end
      request(client, "surehand.apply", { proposal = outcome.proposal }, finish)
    end
    if outcome.status ~= "proposed" then
      finish(outcome)
    elseif outcome.model_calls > 0 or outcome.job == "repair" then
      views.decide(outcome, settle)
    else
      settle(true)
    end
  end)
end

function M.run(client, command, arguments)
  prompts.complete(command, arguments, function(completed)
    execute(client, command, completed)
  end)
end

function M.cancel()
  vim.notify(next(running) and "Cancelled." or "No Surehand job is running.")
  for _, job in pairs(running) do
    job.client:cancel_request(job.id)
  end
  running = {}
end

return M
