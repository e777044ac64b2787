-- Asks, through vim.ui, for what a job still lacks. If the user backs out, nothing runs.
local M = {}

local function needs(key, prompt, default)
  return function(arguments, run)
    if arguments[key] then
      return run(arguments)
    end
    vim.ui.input({ prompt = prompt, default = default and default() }, function(text)
      if text and vim.trim(text) ~= "" then
        run(vim.tbl_extend("force", arguments, { [key] = vim.trim(text) }))
      end
    end)
  end
end

local function new_function(arguments, run)
  if arguments.request then
    return run(arguments)
  end
  needs("request", "What should the function do? ")(arguments, function(asked)
    vim.ui.input({ prompt = "An example, as in f(2) == 4 (optional): " }, function(example)
      if example then
        asked.examples = vim.trim(example) ~= "" and { example } or nil
        run(asked)
      end
    end)
  end)
end

local PROMPTS = {
  ["surehand.addFeature"] = new_function,
  ["surehand.do"] = needs("request", "What do you want done? "),
  ["surehand.where"] = needs("request", "What would the function do? "),
  ["surehand.rename"] = needs("newName", "New name: ", function()
    return vim.fn.expand("<cword>")
  end),
}

M.failing_test = needs("test", "The failing test, as in tests/test_a.py::test_b: ")

function M.complete(command, arguments, run)
  if PROMPTS[command] then
    return PROMPTS[command](arguments, run)
  end
  run(arguments)
end

--- Puts an outcome's question, and gives the arguments that run its job again.
function M.answer(outcome, run)
  vim.ui.select(vim.fn.range(1, #outcome.choices), {
    prompt = outcome.summary,
    format_item = function(index)
      return vim.trim(outcome.choices[index] .. "  " .. outcome.answers[index].reason)
    end,
  }, function(index)
    if index then
      run(outcome.answers[index].arguments)
    end
  end)
end

return M
