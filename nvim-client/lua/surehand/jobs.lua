-- Runs a job from its first prompt to its outcome on the screen.
local edits = require("surehand.edits")
local prompts = require("surehand.prompts")
local server = require("surehand.server")
local views = require("surehand.views")

local M = {}

local WRITES_NEW_CODE = { "add", "move", "workflow", "write-tests" }

--- The requests under way, by their progress token.
local running = {}
local count = 0

--- The last job that ran, for `:Surehand again`.
local last

--- The last edit's outcome, if it offers more to do, for `:Surehand next`.
local next_steps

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
    on_outcome(server.without_nulls(outcome))
  end)
  if not is_sent then
    return vim.notify("Surehand's server has stopped.", vim.log.levels.ERROR)
  end
  running[token] = { client = client, id = id }
end

--- Tells of an edit that is now in the editor.
function M.applied(client, outcome)
  next_steps = #outcome.choices > 0 and { client = client, outcome = outcome } or nil
  if vim.list_contains(WRITES_NEW_CODE, outcome.job) then
    edits.reveal()
  end
  views.tell(outcome, edits.unsaved())
end

local execute

--- Shows an outcome, or puts its question. `uri` is where the job was asked for.
function M.conclude(client, uri, outcome)
  if not outcome.doubts then
    views.quickfix(outcome)
  end
  if outcome.status == "changed" then
    return M.applied(client, outcome)
  elseif #outcome.choices == 0 or outcome.status == "answered" then
    return views.tell(outcome)
  end
  prompts.answer(outcome, function(arguments)
    if not arguments then
      return vim.notify("Cancelled. Nothing changed.")
    end
    execute(client, outcome.command, vim.tbl_extend("keep", arguments, { uri = uri }))
  end)
end

function execute(client, command, arguments)
  local function finish(outcome)
    M.conclude(client, arguments.uri, outcome)
  end
  last = { client = client, command = command, arguments = arguments }
  request(client, command, vim.tbl_extend("keep", arguments, { dryRun = true }), function(outcome)
    local function settle(accepted)
      if not accepted then
        return vim.notify("Rejected. Nothing changed.")
      end
      request(client, "surehand.apply", { proposal = outcome.proposal }, finish)
    end
    if outcome.status ~= "proposed" then
      finish(outcome)
    elseif outcome.preview then
      views.decide(outcome, settle)
    else
      settle(true)
    end
  end)
end

--- A buffer outlives its file, and no job should take it for what is on disk.
local function catch_up_with_the_disk(client, uri)
  local clean = {}
  for buffer in pairs(client.attached_buffers) do
    if not vim.bo[buffer].modified and vim.uri_from_bufnr(buffer) ~= uri then
      table.insert(clean, vim.uri_from_bufnr(buffer))
      if vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer)) then
        vim.cmd("silent checktime " .. buffer)
      end
    end
  end
  client:notify("surehand/unmodified", { uris = clean })
end

---@param call { command: string, arguments: table, ask: string[]?, words: string? }
function M.run(client, call)
  catch_up_with_the_disk(client, call.arguments.uri)
  prompts.complete(client, call, function(arguments)
    execute(client, call.command, arguments)
  end)
end

function M.next()
  if not next_steps then
    return vim.notify("Surehand's last edit offers no next step.", vim.log.levels.WARN)
  end
  local client, outcome = next_steps.client, next_steps.outcome
  local question = vim.tbl_extend("force", outcome, { diff = "", summary = "Next:" })
  prompts.answer(question, function(chosen)
    if chosen then
      execute(client, outcome.command, vim.tbl_extend("keep", chosen, { uri = outcome.root }))
    end
  end)
end

--- Runs the last job again. With `option`, asks for that first.
function M.again(option)
  if not last then
    return vim.notify("No Surehand job has run yet.", vim.log.levels.WARN)
  end
  local arguments = vim.deepcopy(last.arguments)
  arguments[option or ""] = nil
  M.run(last.client, { command = last.command, arguments = arguments, ask = { option } })
end

function M.cancel()
  vim.notify(next(running) and "Cancelled." or "No Surehand job is running.")
  for _, job in pairs(running) do
    job.client:cancel_request(job.id)
  end
  running = {}
end

return M
