if vim.g.loaded_surehand then
  return
end
vim.g.loaded_surehand = true

vim.api.nvim_create_user_command("Surehand", function(call)
  require("surehand.command").run(call)
end, {
  desc = "Run a Surehand job, by name or in plain words",
  nargs = "*",
  range = true,
  complete = function(lead, line)
    return require("surehand.command").complete(lead, line)
  end,
})

-- Neovim does not watch files on every system, so tell the server when they may have changed.
vim.api.nvim_create_autocmd({ "FocusGained", "ShellCmdPost", "TermLeave" }, {
  group = vim.api.nvim_create_augroup("surehand.disk", {}),
  callback = function()
    for _, client in ipairs(vim.lsp.get_clients({ name = "surehand" })) do
      client:notify("workspace/didChangeWatchedFiles", { changes = {} })
    end
  end,
})

-- For a server that it cannot find, Neovim only writes a line in its log.
vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("surehand.missing", {}),
  pattern = "python",
  once = true,
  callback = vim.schedule_wrap(function()
    if not vim.lsp.is_enabled or vim.lsp.is_enabled("surehand") then -- new in 0.11.2
      require("surehand.server").is_installed()
    end
  end),
})
