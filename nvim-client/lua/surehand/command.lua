-- `:Surehand`: a job's name runs it at the cursor, and anything else is a request in plain words.
local edits = require("surehand.edits")
local jobs = require("surehand.jobs")
local server = require("surehand.server")

local M = {}

local OTHERS = {
  "again",
  "cancel",
  "extract-variable",
  "model",
  "move-file",
  "next",
  "python",
  "repair-test",
  "review-project",
  "undo",
}
local ON_THE_PROJECT = { "brief", "check", "workflow" }
--- After these names, words of this shape answer the job's question. Others are a plain request.
local ANSWERS = { extract = "^%S+$", move = "^%S+%.py$", rename = "^%S+$", edit = "" }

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
    local from, to = vim.fn.line("'<"), vim.fn.line("'>")
    if vim.fn.visualmode() == "v" and from == call.line1 and to == call.line2 then
      range = vim.lsp.util.make_given_range_params(nil, nil, 0, client.offset_encoding).range
    end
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
  local first, rest = words:match("^(%S*)%s*(.*)$")
  local given = rest ~= "" and rest or nil
  if words == "cancel" then
    return jobs.cancel()
  elseif words == "undo" then
    return edits.undo()
  elseif words == "next" then
    return jobs.next()
  elseif first == "again" and not rest:find("%s") then
    return jobs.again(given)
  end
  local client = server.client()
  if not client then
    return
  end
  local job = vim.iter(server.jobs(client)):find(function(each)
    return each.name == first
  end)
  local function run(command, arguments, more)
    arguments = vim.tbl_extend("keep", arguments, place(client, call))
    local asked = { command = command, arguments = arguments }
    jobs.run(client, vim.tbl_extend("keep", asked, more or {}))
  end
  if first == "python" then
    choose_python(client, rest)
  elseif first == "model" and not rest:find("%s") then
    choose_model(client, rest)
  elseif words == "review-project" or vim.list_contains(ON_THE_PROJECT, words) then
    local command = job and job.command or "surehand.review"
    jobs.run(client, { command = command, arguments = project(client) })
  elseif first == "extract-variable" then
    run("surehand.extract", { variable = true, name = given })
  elseif first == "move-file" and server.is_file() then
    local arguments = { uri = vim.uri_from_bufnr(0), to = given }
    jobs.run(client, { command = "surehand.move", arguments = arguments })
  elseif first == "repair-test" then
    run("surehand.repair", { test = given }, { ask = { "test" } })
  elseif first == "repair" and call.range > 0 then
    run("surehand.repair", { instruction = given })
  elseif job and (not given or (ANSWERS[first] and given:find(ANSWERS[first]))) then
    run(job.command, {}, { words = given })
  else
    run("surehand.do", { request = words ~= "" and words or nil })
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
  local client = vim.lsp.get_clients({ name = "surehand" })[1]
  local candidates
  if not first then
    client = client or server.client()
    candidates = vim.tbl_map(function(job)
      return job.name
    end, client and server.jobs(client) or {})
    table.sort(vim.list_extend(candidates, OTHERS))
  elseif first == "model" then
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
