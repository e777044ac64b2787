-- `:Surehand`: a job's name runs it at the cursor, and anything else is a request in plain words.
local edits = require("surehand.edits")
local jobs = require("surehand.jobs")
local prompts = require("surehand.prompts")
local server = require("surehand.server")

local M = {}

local JOBS =
  { "add", "brief", "explain", "fix", "rename", "repair", "review", "where", "workflow", "write-tests" }
local OTHERS = { "cancel", "model", "python", "repair-test", "review-project", "undo" }

local function project(client)
  return { uri = vim.uri_from_fname(client.root_dir or vim.fn.getcwd()) }
end

local function place(client, call)
  if not server.is_file() then
    return project(client)
  end
  local range = vim.lsp.util.make_range_params(0, client.offset_encoding).range
  if call.range > 0 then
    local last = vim.str_utfindex(vim.fn.getline(call.line2), client.offset_encoding)
    range = {
      start = { line = call.line1 - 1, character = 0 },
      ["end"] = { line = call.line2 - 1, character = last },
    }
  end
  return { uri = vim.uri_from_bufnr(0), range = range }
end

local function choose_python(client, path)
  local function choose(typed)
    if typed and typed ~= "" then
      local is_path = vim.uv.fs_stat(vim.fs.normalize(typed))
      server.configure(client, "python", is_path and vim.fn.fnamemodify(typed, ":p") or typed)
      local python = (server.status(client) or {}).python
      local text = python and "Surehand uses " .. python or "There is no Python at " .. typed
      vim.notify(text, python and vim.log.levels.INFO or vim.log.levels.WARN)
    end
  end
  if path ~= "" then
    return choose(path)
  end
  local default = (server.status(client) or {}).python
  vim.ui.input({ prompt = "Interpreter: ", default = default, completion = "file" }, choose)
end

local function choose_model(client, name)
  local function choose(model)
    if model then
      server.configure(client, "model", model)
      local problem = (server.status(client) or {}).problem
      vim.notify(problem or "Surehand uses " .. model, problem and vim.log.levels.WARN or nil)
    end
  end
  if name ~= "" then
    return choose(name)
  end
  local status = server.status(client) or { models = {} }
  if #status.models == 0 then
    return vim.notify(status.problem or "Ollama has no local model.", vim.log.levels.WARN)
  end
  vim.ui.select(status.models, { prompt = "A model from Ollama at " .. status.host }, choose)
end

function M.run(call)
  local words = vim.trim(call.args)
  if words == "cancel" then
    return jobs.cancel()
  elseif words == "undo" then
    return edits.undo()
  end
  local client = server.client()
  if not client then
    return
  end
  local first, rest = words:match("^(%S*)%s*(.*)$")
  local function run(job, arguments)
    jobs.run(client, jobs.command_of(job), vim.tbl_extend("keep", arguments, place(client, call)))
  end
  if first == "python" then
    choose_python(client, rest)
  elseif first == "model" and not rest:find("%s") then
    choose_model(client, rest)
  elseif words == "review-project" then
    jobs.run(client, "surehand.review", project(client))
  elseif first == "repair-test" then
    local given = vim.tbl_extend("keep", project(client), { test = rest ~= "" and rest or nil })
    prompts.failing_test(given, function(arguments)
      jobs.run(client, "surehand.repair", arguments)
    end)
  elseif vim.list_contains(JOBS, words) then
    run(words, {})
  elseif first == "rename" and not rest:find("%s") then
    run("rename", { newName = rest })
  elseif first == "repair" and call.range > 0 then
    run("repair", { instruction = rest })
  else
    run("do", { request = words ~= "" and words or nil })
  end
end

local function names_in_buffer()
  return vim
    .iter(vim.api.nvim_buf_get_lines(0, 0, -1, false))
    :map(function(line)
      return line:match("%f[%w_]def ([%w_]+)") or line:match("^%s*class ([%w_]+)")
    end)
    :totable()
end

function M.complete(lead, line)
  local first = line:match("Su%a*%s+(%S+)%s")
  local candidates
  if not first then
    candidates = vim.fn.sort(vim.list_extend(vim.list_slice(JOBS), OTHERS))
  elseif first == "model" then
    local client = vim.lsp.get_clients({ name = "surehand" })[1]
    candidates = (client and server.status(client) or {}).models or {}
  elseif first == "python" then
    return vim.fn.getcompletion(lead, "file")
  else
    candidates = vim.list_extend(names_in_buffer(), vim.fn.getcompletion(lead, "file"))
  end
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, candidates)
end

return M
