-- What an outcome looks like: a message, a quickfix list, a page, or a diff to decide on.
local M = {}

local LEVELS = { failed = "ERROR", refused = "WARN", question = "WARN" }
local QUICKFIX_TYPES = { error = "E", warning = "W", note = "N" }
local ANSWERS_IN_A_LINE = { "review", "fix", "write-tests", "repair", "workflow" }
local namespace = vim.api.nvim_create_namespace("surehand")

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
  paragraph(outcome.checks, function(check)
    local detail = check.detail ~= "" and ": " .. check.detail or ""
    return (check.passed and "✓ " or "✗ ") .. check.name .. detail
  end)
  return lines
end

--- A read-only split that `q` closes.
local function page(lines, heading)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable, vim.bo[buffer].bufhidden = false, "wipe"
  local window = vim.api.nvim_open_win(buffer, true, { split = "below", win = -1 })
  local options = vim.wo[window][0]
  options.winbar, options.wrap, options.linebreak = heading, true, true
  options.number, options.relativenumber, options.signcolumn = false, false, "no"
  local needed = vim.api.nvim_win_text_height(window, {}).all + 1
  vim.api.nvim_win_set_height(window, math.min(needed, math.floor(vim.o.lines * 0.7)))
  for row, line in ipairs(lines) do
    local mark = line:match("^✓[^:]*") or line:match("^✗[^:]*")
    if mark then
      local group = vim.startswith(mark, "✓") and "DiagnosticOk" or "DiagnosticError"
      vim.hl.range(buffer, namespace, group, { row - 1, 0 }, { row - 1, #mark })
    end
  end
  vim.keymap.set("n", "q", "<Cmd>bwipeout<CR>", { buffer = buffer, nowait = true })
  return buffer
end

function M.page(outcome)
  vim.bo[page(report(outcome), "Surehand: " .. outcome.job .. "%=q closes")].filetype = "surehand"
end

--- Shows a model's edit under its checks. Closing the page in any way but `a` rejects it.
function M.decide(outcome, on_decision)
  local lines = report(outcome)
  table.insert(lines, "")
  vim.list_extend(lines, vim.split(outcome.diff:gsub("\r?\n$", ""), "\r?\n"))
  local buffer = page(lines, "Surehand's edit:  a accepts,  q rejects")
  vim.bo[buffer].filetype = "diff"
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

function M.quickfix(outcome)
  local root = vim.uri_to_fname(outcome.root)
  local items = vim.tbl_map(function(finding)
    return {
      filename = vim.fs.joinpath(root, finding.path),
      lnum = finding.line,
      col = vim.str_byteindex(finding.source_line, "utf-32", finding.column - 1, false) + 1,
      type = QUICKFIX_TYPES[finding.severity],
      text = ("%s [%s]"):format(finding.message, finding.code),
    }
  end, outcome.findings)
  vim.fn.setqflist({}, " ", { title = "Surehand " .. outcome.job, items = items })
  local window = vim.api.nvim_get_current_win()
  vim.cmd("botright cwindow " .. math.max(3, math.min(#items, 10)))
  if outcome.job ~= "review" and vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_set_current_win(window)
  end
end

function M.tell(outcome)
  local is_brief = vim.list_contains(ANSWERS_IN_A_LINE, outcome.job)
  if outcome.status == "answered" and not is_brief then
    return M.page(outcome)
  end
  vim.cmd.redraw()
  vim.notify(outcome.summary, vim.log.levels[LEVELS[outcome.status] or "INFO"])
end

return M
