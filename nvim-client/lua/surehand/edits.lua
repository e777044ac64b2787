-- Applies a workspace edit with the guards that Neovim lacks, and keeps it whole on disk.
local M = {}

local KEPT_EDITS = 20

---@class surehand.File
---@field before string? its name before the edit, or nothing if the edit creates it
---@field after string? its name after the edit, or nothing if the edit deletes it
---@field edits lsp.TextEdit[]
---@field buffer integer? set if the edit changes text that was there
---@field states { before: integer, after: integer }? the buffer's undo states
---@field is_clean boolean? whether saving the buffer writes nothing but the edit
---@field is_lost boolean? whether the buffer has been unloaded since
---@field content string? the bytes of a file that is created or deleted

--- The edits so far, newest first.
---@type { files: surehand.File[], side: "before"|"after" }[]
local history = {}

---@return surehand.File[]
local function files_of(edit)
  local files, by_uri = {}, {}
  local function file(uri)
    if not by_uri[uri] then
      by_uri[uri] = { before = vim.uri_to_fname(uri), after = vim.uri_to_fname(uri), edits = {} }
      table.insert(files, by_uri[uri])
    end
    return by_uri[uri]
  end
  for _, change in ipairs(edit.documentChanges or {}) do
    if change.kind == "create" then
      file(change.uri).before = nil
    elseif change.kind == "rename" then
      file(change.newUri).before = vim.uri_to_fname(change.oldUri)
    elseif change.kind == "delete" then
      file(change.uri).after = nil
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

local function loaded(name)
  return name and vim.fn.bufloaded(name) == 1 and vim.fn.bufadd(name) or nil
end

local function short(name)
  return vim.fn.fnamemodify(name, ":~:.")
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

local function read(name)
  local stream = io.open(name, "rb")
  local content = stream and stream:read("*a")
  return stream and stream:close() and content
end

--- Creates, moves or deletes a file, on disk and among the buffers.
local function relocate(file, from, to)
  if from and to then
    return from ~= to and vim.lsp.util.rename(from, to)
  end
  local buffer = loaded(from or to)
  if from then
    file.content = read(from)
    vim.fn.delete(from)
    return buffer and vim.api.nvim_buf_delete(buffer, { force = true })
  end
  vim.fn.mkdir(vim.fs.dirname(to), "p")
  local stream = assert(io.open(to, "wb"))
  stream:write(file.content or "")
  stream:close()
  return buffer and in_buffer(buffer, "silent edit!") -- it held a file that had been deleted
end

--- Saves each buffer that was clean, and says which others hold the edit in the editor only.
local function save(files)
  local unsaved = {}
  for _, file in ipairs(files) do
    if file.buffer and vim.bo[file.buffer].modified then
      if not (file.is_clean and pcall(in_buffer, file.buffer, "silent noautocmd write ++p")) then
        table.insert(unsaved, short(vim.api.nvim_buf_get_name(file.buffer)))
      end
    end
  end
  return #unsaved > 0 and ("Not saved yet: %s."):format(table.concat(unsaved, ", ")) or nil
end

local function obstacle(file, client)
  if file.after and file.after ~= file.before and vim.uv.fs_stat(file.after) then
    return short(file.after) .. " exists already."
  end
  local buffer = loaded(file.before)
  if buffer and not client.attached_buffers[buffer] then -- so the edit was made for the disk's text
    if vim.bo[buffer].modified then
      return short(file.before) .. " has unsaved changes that Surehand cannot see. Save it first."
    end
    vim.cmd("silent checktime " .. buffer)
  end
  if file.version and buffer and (vim.lsp.util.buf_versions[buffer] or 0) > file.version then
    return short(file.before) .. " has changed since the edit was made."
  end
end

local function growth(file)
  return vim.iter(file.edits):fold(0, function(sum, edit)
    local _, breaks = edit.newText:gsub("\n", "")
    return sum + breaks - (edit.range["end"].line - edit.range.start.line)
  end)
end

--- Opens the file that gained the most lines, since new code is there to be read.
function M.reveal()
  local most = vim.iter(history[1].files):fold(nil, function(best, file)
    return growth(file) > (best and growth(best) or 1) and file or best
  end)
  if most and vim.fn.bufwinid(vim.fn.bufadd(most.after)) == -1 then
    vim.cmd("silent split " .. vim.fn.fnameescape(short(most.after)))
    vim.fn.cursor(most.edits[#most.edits].range.start.line + 1, 1)
  end
end

--- Says which files of the last edit are not saved, if there are any.
function M.unsaved()
  return history[1] and history[1].unsaved
end

---@return lsp.ApplyWorkspaceEditResult
function M.apply(edit, client)
  local files = files_of(edit)
  for _, file in ipairs(files) do
    local reason = obstacle(file, client)
    if reason then
      return { applied = false, failureReason = reason }
    end
  end
  for _, file in ipairs(files) do
    if not file.before then
      file.content = file.edits[1] and file.edits[1].newText
    elseif #file.edits > 0 then
      file.buffer = vim.fn.bufadd(file.before)
      vim.fn.bufload(file.buffer)
      vim.bo[file.buffer].buflisted = true
      file.is_clean = not vim.bo[file.buffer].modified
      file.states = { before = undo_state(file.buffer) }
    end
  end
  for _, file in ipairs(files) do
    if file.buffer then
      vim.lsp.util.apply_text_edits(file.edits, file.buffer, client.offset_encoding)
    end
    relocate(file, file.before, file.after)
    if file.buffer then
      file.states.after = undo_state(file.buffer)
    end
  end
  table.insert(history, 1, { files = files, side = "after", unsaved = save(files) })
  history[KEPT_EDITS + 1] = nil
  return { applied = true }
end

--- Puts every file on one side of the edit, or none. The user has taken `done` there already.
local function bring(entry, side, done)
  local from, verb = entry.side, side == "before" and "undo" or "redo"
  local function has_changed(file)
    local old, new = file[from], file[side]
    if new and new ~= old and vim.uv.fs_stat(new) then
      return true
    elseif file.buffer then
      local state = not file.is_lost and undo_state(file.buffer)
      return file ~= done and state ~= file.states[from] and state ~= file.states[side]
    end
    local is_typed_in = loaded(old) and vim.bo[loaded(old)].modified
    return not new and (is_typed_in or (read(old) or file.content) ~= file.content)
  end
  local changed = vim.iter(entry.files):find(has_changed)
  if changed then
    local text = "Surehand cannot %s its edit in every file, because %s has changed since."
    return vim.notify(text:format(verb, short(changed[from] or changed[side])), vim.log.levels.WARN)
  end
  entry.side = side
  for _, file in ipairs(entry.files) do
    if file.buffer and file ~= done then
      in_buffer(file.buffer, "silent undo " .. file.states[side])
    end
    relocate(file, file[from], file[side])
    if file[from] and file[from] ~= file[side] then
      vim.uv.fs_rmdir(vim.fs.dirname(file[from])) -- only if that has left it empty
    end
  end
  local unsaved = save(entry.files)
  vim.notify(("Surehand's edit is %sne. %s"):format(verb, unsaved or ""))
end

function M.undo()
  local entry = vim.iter(history):find(function(each)
    return each.side == "after"
  end)
  if not entry then
    return vim.notify("Surehand has no edit to undo.", vim.log.levels.WARN)
  end
  bring(entry, "before")
end

local function on_edited_buffer(event, callback)
  vim.api.nvim_create_autocmd(event, {
    group = vim.api.nvim_create_augroup("surehand.edits." .. event, {}),
    nested = true,
    callback = function(fired)
      for _, entry in ipairs(history) do
        for _, file in ipairs(entry.files) do
          if file.buffer == fired.buf then
            callback(entry, file)
          end
        end
      end
    end,
  })
end

on_edited_buffer("BufWritePost", function(_, file)
  file.is_clean = true
end)

-- A reload starts the undo states again, so the old ones no longer tell where the edit is.
on_edited_buffer("BufUnload", function(_, file)
  file.is_lost = true
end)

-- An undo or a redo that crosses an edit in one buffer takes all of its files along.
on_edited_buffer("TextChanged", function(entry, file)
  local was, now = file.latest, vim.fn.undotree(file.buffer).seq_cur
  file.latest = now
  if file.is_lost or was == now then
    return
  elseif entry.side == "after" and now <= file.states.before then
    bring(entry, "before", file)
  elseif entry.side == "before" and now == file.states.after then
    bring(entry, "after", file)
  end
end)

return M
