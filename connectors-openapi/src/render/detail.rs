//! How far a type is folded.

/// No limit.
pub(super) const ALL: usize = usize::MAX;

/// How much of a type is written out. A level is one object inside another.
#[derive(Debug, Clone, Copy)]
pub(super) struct Detail {
    /// The levels that are opened, along required properties and past an optional one.
    pub(super) levels: (usize, usize),
    /// The levels at which a named type is written out.
    pub(super) inlined: usize,
    /// Whether required and optional properties have types, or only names.
    pub(super) typed: (bool, bool),
    /// How many required and optional properties of an object are listed.
    pub(super) listed: (usize, usize),
    /// How many members of a union are listed.
    pub(super) choices: usize,
    /// The bytes of each description. With any, each property has a line of its own.
    pub(super) comments: usize,
}

impl Detail {
    /// Everything, with named types by their names.
    pub(super) const WHOLE: Self = Self {
        levels: (ALL, ALL),
        inlined: 0,
        typed: (true, true),
        listed: (ALL, ALL),
        choices: ALL,
        comments: 1000,
    };

    /// One line, with named types written out as far as these levels.
    pub(super) const fn compact(required: usize, optional: usize, choices: usize) -> Self {
        Self { levels: (required, optional), inlined: ALL, choices, comments: 0, ..Self::WHOLE }
    }

    /// Only the names of optional properties, and at most `listed` of them.
    pub(super) const fn optional_names(self, listed: usize) -> Self {
        Self { typed: (true, false), listed: (ALL, listed), ..self }
    }

    /// Only the names of properties, and at most `listed` of each kind.
    pub(super) const fn names(self, listed: usize) -> Self {
        Self { typed: (false, false), listed: (listed, listed), ..self }
    }
}
