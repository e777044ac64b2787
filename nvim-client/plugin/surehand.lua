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
