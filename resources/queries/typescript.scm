; Read together with javascript.scm.
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @enum
(internal_module name: (_) @name) @module
(abstract_method_signature name: (_) @name) @method
(ambient_declaration (function_signature name: (_) @name) @function)
(public_field_definition name: (_) @name value: (arrow_function)) @method
