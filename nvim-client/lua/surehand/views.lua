-- What an outcome looks like: a message, a quickfix list, a page, or a diff to decide on.
local M = {}

local LEVELS = { failed = "ERROR", refused = "WARN", question = "WARN" }
local QUICKFIX_TYPES = { error = "E", warning = "W", note = "N" }
local OPENS_THE_LIST = { "review", "check", "references" }
local ANSWERS_IN_A_LINE = { "fix", "write-tests", "repair", "workflow", unpack(OPENS_THE_LIST) }
local MARKS = { ["✓"] = "DiagnosticOk", ["✗"] = "DiagnosticError", ["? Not"] = "DiagnosticWarn" }
local namespace = vim.api.nvim_create_namespace("surehand")

--- The findings that the server keeps true, by job and root, each with its quickfix list's id.
local standing = {}

local function not_checked(each)
  return ("Not checked: %s: %s"):format(each.name, each.reason)
end

local function report(outcome)
  local lines = vim.split(outcome.summary, "\r?\n")
  local function paragraph(items, describe)
    for index, item in ipairs(items) do
      local text = (index == 1 and "\n" or "") .. describe(item, index)
      vim.list_extend(lines, vim.split(text, "\r?\n"))
    end
  end
  paragraph(outcome.choices, function(label, index)
    return ("%d. %s  %s"):format(index, label, outcome.answers[index].reason)
  end)
  paragraph(outcome.unchecked, function(each)
    return "? " .. not_checked(each)
  end)
  paragraph(outcome.checks, function(check)
    local detail = check.detail ~= "" and ": " .. check.detail or ""
    return (check.passed and "✓ " or "✗ ") .. check.name .. detail
  end)
  return lines
end

--- A read-only split that `q` closes, with room for `spare` more lines.
function M.split(lines, heading, spare)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable, vim.bo[buffer].bufhidden = false, "wipe"
  local window = vim.api.nvim_open_win(buffer, true, { split = "below", win = -1 })
  local options = vim.wo[window][0]
  options.winbar, options.wrap, options.linebreak = heading, true, true
  options.number, options.relativenumber, options.signcolumn = false, false, "no"
  local needed = vim.api.nvim_win_text_height(window, {}).all + 1 + (spare or 0)
  vim.api.nvim_win_set_height(window, math.min(needed, math.floor(vim.o.lines * 0.7)))
  for row, line in ipairs(lines) do
    for mark, group in pairs(MARKS) do
      if vim.startswith(line, mark) then
        vim.hl.range(buffer, namespace, group, { row - 1, 0 }, { row - 1, #line:match("^[^:]*") })
      end
    end
  end
  vim.keymap.set("n", "q", "<Cmd>bwipeout<CR>", { buffer = buffer, nowait = true })
  return buffer
end

--- An answer takes the place of the one before it.
function M.page(outcome)
  for _, buffer in ipairs(vim.fn.tabpagebuflist()) do
    if vim.api.nvim_buf_is_valid(buffer) and vim.bo[buffer].filetype == "surehand" then
      vim.api.nvim_buf_delete(buffer, {})
    end
  end
  local folder = outcome.root and " in " .. vim.fs.basename(vim.uri_to_fname(outcome.root)) or ""
  local heading = ("Surehand: " .. outcome.job .. folder):gsub("%%", "%%%%")
  vim.bo[M.split(report(outcome), heading .. "%=q closes")].filetype = "surehand"
end

function M.diff(outcome, heading)
  local lines = report(outcome)
  table.insert(lines, "")
  vim.list_extend(lines, vim.split(outcome.diff:gsub("\r?\n$", ""), "\r?\n"))
  local buffer = M.split(lines, heading)
  vim.bo[buffer].filetype = "diff"
  return buffer
end

--- Shows a model's edit under its checks. Closing the page in any way but `a` rejects it.
function M.decide(outcome, on_decision)
  local buffer = M.diff(outcome, "Surehand's edit:  a accepts,  q rejects")
  local accepted = false
  vim.keymap.set("n", "a", function()
    accepted = true
    vim.api.nvim_buf_delete(buffer, {})
  end, { buffer = buffer, nowait = true, desc = "Accept the edit" })
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buffer,
    callback = vim.schedule_wrap(function()
      on_decision(accepted)
    end),
  })
end

--- A finding as a quickfix item.
function M.place(outcome, finding)
  local function byte(column)
    return vim.str_byteindex(finding.source_line, "utf-32", column - 1, false) + 1
  end
  local is_use = outcome.job == "references"
  local text = vim.trim(is_use and finding.source_line or finding.message .. " " .. finding.fix)
  return {
    filename = vim.fs.joinpath(vim.uri_to_fname(outcome.root), finding.path),
    lnum = finding.line,
    col = byte(finding.column),
    end_col = finding.end_line == finding.line and byte(finding.end_column) or byte(finding.column),
    type = not is_use and QUICKFIX_TYPES[finding.severity] or nil,
    text = ("%s [%s]"):format(text, finding.code),
  }
end

local function items_of(listed)
  return vim.tbl_map(function(finding)
    return M.place(listed, finding)
  end, listed.findings)
end

--- Takes the server's new list of a job's findings, and keeps the user's place in it.
function M.findings(listed)
  local key = listed.job .. " " .. listed.root
  local list = { items = items_of(listed), id = standing[key] and standing[key].id }
  local shown = list.id and vim.fn.getqflist({ id = list.id, idx = 0 })
  standing[key] = list
  if shown and shown.id ~= 0 then
    local index = math.max(math.min(shown.idx, #list.items), 1)
    vim.fn.setqflist({}, "r", { id = list.id, items = list.items, idx = index })
  end
end

function M.quickfix(outcome)
  local is_a_list = vim.list_contains(OPENS_THE_LIST, outcome.job) and outcome.status == "answered"
  if #outcome.findings == 0 and not is_a_list then
    return
  end
  local list = is_a_list and standing[outcome.job .. " " .. outcome.root] or {}
  local items = list.items or items_of(outcome)
  vim.fn.setqflist({}, " ", { title = "Surehand " .. outcome.job, items = items })
  list.id = vim.fn.getqflist({ id = 0 }).id
  local window = vim.api.nvim_get_current_win()
  vim.cmd("botright cwindow " .. math.max(3, math.min(#items, 10)))
  if is_a_list and #items > 0 then
    vim.fn.win_gotoid(vim.fn.getqflist({ winid = 0 }).winid)
  elseif vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_set_current_win(window)
  end
end

--- `unsaved` names the files of the outcome's edit that are not on disk yet.
function M.tell(outcome, unsaved)
  local is_brief = vim.list_contains(ANSWERS_IN_A_LINE, outcome.job)
  if outcome.status == "answered" and not is_brief then
    return M.page(outcome)
  end
  local warnings = vim.list_extend({ unsaved }, vim.tbl_map(not_checked, outcome.unchecked))
  local lines = vim.list_extend({ outcome.summary }, warnings)
  if outcome.summary:find("Run the job again", 1, true) then
    table.insert(lines, "`:Surehand again` does that.")
  end
  if #outcome.choices > 0 and outcome.files[1] then
    table.insert(lines, "`:Surehand next` lists them.")
  end
  for _, key in ipairs(outcome.options) do
    table.insert(lines, ("`:Surehand again %s` sets it."):format(key))
  end
  local level = LEVELS[outcome.status] or (#warnings > 0 and "WARN" or "INFO")
  vim.cmd.redraw()
  vim.notify(table.concat(lines, "\n"), vim.log.levels[level])
end

return M
