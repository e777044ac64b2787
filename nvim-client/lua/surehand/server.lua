-- Finds the server, and the client that serves a buffer.
local M = {}

local START_MILLISECONDS = 15000

M.INSTALL = "Install it with `pipx install PATH` or `uv tool install PATH`, where PATH is your"
  .. " clone of Surehand, or name it: vim.lsp.config('surehand', { cmd = { EXE, 'server' } })"

--- PATH, then the environment that `make demo` builds in the clone that holds this plug-in.
function M.executable()
  local clone = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h")
  local own = { clone .. "/.venv/bin/surehand", clone .. "/.venv/Scripts/surehand.exe" }
  for _, name in ipairs({ "surehand", unpack(own) }) do
    if vim.fn.executable(name) == 1 then
      return name
    end
  end
  return "surehand"
end

function M.is_installed()
  local cmd = vim.lsp.config.surehand.cmd
  if type(cmd) == "table" and vim.fn.executable(cmd[1]) == 0 then
    local text = ("Surehand cannot find its server, `%s`. %s"):format(cmd[1], M.INSTALL)
    vim.notify(text, vim.log.levels.WARN)
    return false
  end
  return true
end

local function root_of(buffer)
  return vim.fs.root(buffer, vim.lsp.config.surehand.root_markers)
end

--- Prose joins a server that already runs for its project, and never starts one.
function M.root_dir(buffer, use)
  local root = root_of(buffer)
  local is_served = vim.iter(vim.lsp.get_clients({ name = "surehand" })):any(function(client)
    return client.root_dir == root
  end)
  if vim.bo[buffer].filetype == "python" or is_served then
    use(root)
  end
end

--- The current buffer's client. It is started if need be, so that a command works in any buffer.
---@return vim.lsp.Client?
function M.client()
  local attached = vim.lsp.get_clients({ name = "surehand", bufnr = 0 })[1]
  if attached or not M.is_installed() then
    return attached
  end
  local config = vim.deepcopy(vim.lsp.config.surehand)
  config.root_dir = root_of(0) or (not M.is_file() and vim.fn.getcwd()) or nil
  local id = vim.lsp.start(config, { attach = M.is_file() })
  local client = id and vim.lsp.get_client_by_id(id)
  vim.wait(START_MILLISECONDS, function()
    return not client or client.initialized or client:is_stopped()
  end)
  if client and client.initialized then
    return client
  end
  vim.notify("Surehand's server did not start. See :checkhealth surehand", vim.log.levels.ERROR)
end

function M.is_file()
  return vim.bo.buftype == "" and vim.api.nvim_buf_get_name(0) ~= ""
end

--- Changes a setting for this client's project, until Neovim exits.
function M.configure(client, key, value)
  client.settings.surehand = vim.tbl_extend("force", client.settings.surehand or {}, {
    [key] = value,
  })
  client:notify("workspace/didChangeConfiguration", { settings = client.settings })
end

---@return table? status, or nothing if the server does not answer
function M.status(client)
  local reply = client:request_sync("surehand/status", vim.empty_dict(), START_MILLISECONDS)
  return reply and reply.result and M.without_nulls(reply.result)
end

--- The server's jobs, each with its `name`, `command` and `help`.
function M.jobs(client)
  local reply = client:request_sync("surehand/jobs", vim.empty_dict(), START_MILLISECONDS)
  return reply and reply.result or {}
end

function M.without_nulls(object)
  for key, value in pairs(object) do
    if value == vim.NIL then
      object[key] = nil
    end
  end
  return object
end

return M
