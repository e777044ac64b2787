-- The places that a refactoring is in doubt about: a list to tick, which previews each place.
local views = require("surehand.views")

local M = {}

local UNTICKED, FIXED = "[ ] ", " -  "
local namespace = vim.api.nvim_create_namespace("surehand.doubts")

local function show_in(window, buffer)
  vim.api.nvim_win_call(window, function()
    vim.cmd("silent keepalt keepjumps hide buffer " .. buffer)
  end)
end

local function preview(window, outcome, finding)
  local place = views.place(outcome, finding)
  local buffer = vim.fn.bufadd(place.filename)
  show_in(window, buffer)
  if pcall(vim.api.nvim_win_set_cursor, window, { place.lnum, place.col - 1 }) then
    local mark = { end_col = place.end_col - 1, hl_group = "IncSearch", strict = false }
    vim.api.nvim_buf_set_extmark(buffer, namespace, place.lnum - 1, place.col - 1, mark)
  end
  return buffer
end

--- Calls `run` with the arguments that settle each place, or with nothing if the user cancels.
function M.settle(outcome, run)
  local rows, home = outcome.doubts.rows, vim.api.nvim_get_current_win()
  local home_buffer, home_view = vim.api.nvim_get_current_buf(), vim.fn.winsaveview()
  local lines = vim.tbl_map(function(row)
    local finding = outcome.findings[row.finding + 1]
    local box = row.editable and UNTICKED or FIXED
    return ("%s%s:%d  %s"):format(box, finding.path, finding.line, vim.trim(finding.source_line))
  end, rows)
  local heading = "%d in doubt:  x ticks one to %s too,  a ticks all,  Enter goes on,  Esc cancels"
  local list = views.split(lines, heading:format(#rows, outcome.job), #rows)
  for index, row in ipairs(rows) do
    local reason = outcome.findings[row.finding + 1].message
    reason = "    " .. (row.editable and "" or "Cannot be edited, so left. ") .. reason
    vim.api.nvim_buf_set_extmark(list, namespace, index - 1, #FIXED, {
      end_col = lines[index]:find("  ", #FIXED + 1, true),
      hl_group = "Directory",
      virt_lines = { { { reason, "Comment" } } },
    })
  end

  local shown, goes_on = nil, false
  local function follow(index)
    if shown and vim.api.nvim_buf_is_valid(shown) then
      vim.api.nvim_buf_clear_namespace(shown, namespace, 0, -1)
    end
    local is_possible = index and vim.api.nvim_win_is_valid(home)
    shown = is_possible and preview(home, outcome, outcome.findings[rows[index].finding + 1])
  end
  local function tick(index, is_ticked)
    if rows[index].editable then
      rows[index].is_ticked = is_ticked
      vim.bo[list].modifiable = true
      vim.api.nvim_buf_set_text(list, index - 1, 1, index - 1, 2, { is_ticked and "x" or " " })
      vim.bo[list].modifiable = false
    end
  end
  local function toggle()
    tick(vim.fn.line("."), not rows[vim.fn.line(".")].is_ticked)
  end
  local keys = { x = toggle, ["<Space>"] = toggle, ["<Esc>"] = "<Cmd>bwipeout<CR>" }
  keys.a = function()
    for index in ipairs(rows) do
      tick(index, true)
    end
  end
  keys["<CR>"] = function()
    goes_on = true
    vim.api.nvim_buf_delete(list, {})
  end
  for key, action in pairs(keys) do
    vim.keymap.set("n", key, action, { buffer = list, nowait = true })
  end

  vim.wo[0][0].cursorline = true
  follow(1)
  vim.api.nvim_create_autocmd("CursorMoved", {
    buffer = list,
    nested = true,
    callback = function()
      follow(vim.fn.line("."))
    end,
  })
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = list,
    callback = vim.schedule_wrap(function()
      follow(nil)
      if vim.api.nvim_win_is_valid(home) and vim.api.nvim_buf_is_valid(home_buffer) then
        show_in(home, home_buffer)
        vim.api.nvim_set_current_win(home)
        vim.fn.winrestview(home_view)
      end
      local arguments = outcome.doubts.arguments
      for _, row in ipairs(rows) do
        table.insert(arguments[row.is_ticked and "also" or "skip"], row.place)
      end
      run(goes_on and arguments or nil)
    end),
  })
end

return M
