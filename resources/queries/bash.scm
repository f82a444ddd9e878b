(function_definition name: (_) @name) @function

(command name: (command_name) @_command . argument: (_) @import (#any-of? @_command "source" "."))
