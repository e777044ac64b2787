-- Applies a workspace edit with the guards that Neovim lacks, and takes it back.
local M = {}

--- The files of the last edit, with the undo states that lie before and after it.
local last = {}

---@return { uri: string, version: integer?, edits: lsp.TextEdit[], created: boolean? }[]
function M.files(edit)
  local files, by_uri = {}, {}
  local function file(uri)
    if not by_uri[uri] then
      by_uri[uri] = { uri = uri, edits = {} }
      table.insert(files, by_uri[uri])
    end
    return by_uri[uri]
  end
  for _, change in ipairs(edit.documentChanges or {}) do
    if change.kind == "create" then
      file(change.uri).created = true
    else
      local each = file(change.textDocument.uri)
      each.edits, each.version = change.edits, tonumber(change.textDocument.version)
    end
  end
  for uri, edits in vim.spairs(edit.changes or {}) do
    file(uri).edits = edits
  end
  return files
end

local function obstacle(file)
  local name, buffer = vim.uri_to_fname(file.uri), vim.uri_to_bufnr(file.uri)
  if file.created and vim.uv.fs_stat(name) then
    return name .. " exists already."
  end
  local now = vim.api.nvim_buf_is_loaded(buffer) and vim.lsp.util.buf_versions[buffer]
  if file.version and now and now > file.version then
    return name .. " has changed since the edit was made."
  end
end

local function in_buffer(buffer, command)
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd(command)
  end)
end

local function undo_state(buffer)
  in_buffer(buffer, "let &l:undolevels = &l:undolevels") -- closes the open undo block
  return vim.fn.undotree(buffer).seq_cur
end

--- A buffer that only an earlier edit loaded is not one that the user has open.
local function is_open(buffer)
  local is_ours = vim.b[buffer].surehand_loaded and not vim.bo[buffer].modified
  return vim.api.nvim_buf_is_loaded(buffer) and not is_ours
end

local function adds_lines(file)
  return vim.iter(file.edits):any(function(edit)
    local _, breaks = edit.newText:gsub("\n", "")
    return breaks > edit.range["end"].line - edit.range.start.line + 1
  end)
end

local function reveal(file)
  vim.cmd.sbuffer(file.buffer)
  local line = file.edits[1] and file.edits[#file.edits].range.start.line or 0
  vim.fn.cursor(line + 1, 1)
end

---@return lsp.ApplyWorkspaceEditResult
function M.apply(edit, client)
  local files = M.files(edit)
  local reason = vim.iter(files):map(obstacle):next()
  if reason then
    return { applied = false, failureReason = reason }
  end
  for _, file in ipairs(files) do
    file.buffer = vim.uri_to_bufnr(file.uri)
    file.was_open = is_open(file.buffer)
    vim.fn.bufload(file.buffer)
    file.before = undo_state(file.buffer)
  end
  for _, file in ipairs(files) do
    vim.lsp.util.apply_text_edits(file.edits, file.buffer, client.offset_encoding)
    vim.bo[file.buffer].buflisted = true
    file.after = undo_state(file.buffer)
    if not file.was_open then
      vim.b[file.buffer].surehand_loaded = true
      in_buffer(file.buffer, "silent noautocmd write ++p")
    end
  end
  last = files
  -- New tests are there to be read, also when they join a file that was not open.
  local fresh = vim.iter(files):find(function(file)
    return not file.was_open and (file.created or adds_lines(file))
  end)
  if fresh and vim.fn.bufwinid(fresh.buffer) == -1 then
    reveal(fresh)
  end
  return { applied = true }
end

--- `u` takes an edit back in one buffer. This does so in all of them, or in none.
function M.undo()
  local has_moved_on = vim.iter(last):any(function(file)
    return not vim.api.nvim_buf_is_loaded(file.buffer) or undo_state(file.buffer) ~= file.after
  end)
  if #last == 0 or has_moved_on then
    local why = has_moved_on and "Its files have changed since." or "There is none."
    return vim.notify("Surehand cannot undo its last edit. " .. why, vim.log.levels.WARN)
  end
  for _, file in ipairs(last) do
    if file.created then
      vim.api.nvim_buf_delete(file.buffer, { force = true })
      vim.fn.delete(vim.uri_to_fname(file.uri))
    else
      local is_saved = not vim.bo[file.buffer].modified
      in_buffer(file.buffer, "silent undo " .. file.before)
      if is_saved then
        in_buffer(file.buffer, "silent noautocmd write")
      end
    end
  end
  last = {}
  vim.notify("Surehand's last edit is undone.")
end

return M
