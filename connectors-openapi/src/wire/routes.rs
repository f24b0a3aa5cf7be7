//! Which operations a server may route a path to.

use std::collections::HashMap;

use super::path::split;

/// The keys of a spec's `paths`, as a tree of their segments. The root is the first node.
pub(crate) struct Routes(Vec<Node>);

#[derive(Default)]
struct Node {
    /// By segment, in lower case.
    fixed: HashMap<String, usize>,
    /// By the text before and after a segment's variables.
    variable: HashMap<(String, String), usize>,
    /// The positions of the keys that end here.
    ends: Vec<usize>,
}

impl Routes {
    pub(crate) fn new<'a>(keys: impl Iterator<Item = &'a str>) -> Self {
        let mut nodes = vec![Node::default()];
        for (position, key) in keys.enumerate() {
            let end = segments(split(key).0).try_fold(0, |at, segment| {
                let (new, node) = (nodes.len(), nodes.get_mut(at)?);
                let next = *match around_variables(segment) {
                    Some((a, b)) => node.variable.entry((a.into(), b.into())).or_insert(new),
                    None => node.fixed.entry(segment.to_ascii_lowercase()).or_insert(new),
                };
                nodes.extend((next == new).then(Node::default));
                Some(next)
            });
            if let Some(node) = end.and_then(|at| nodes.get_mut(at)) {
                node.ends.push(position);
            }
        }
        Self(nodes)
    }

    /// The positions of the keys that the decoded `path` fits, in order.
    pub(crate) fn fitting(&self, path: &str) -> Vec<usize> {
        let mut reached = Vec::from_iter(self.0.first());
        for segment in segments(path) {
            let next = reached.iter().flat_map(|node| node.children(segment));
            reached = next.filter_map(|at| self.0.get(at)).collect();
        }
        let mut positions: Vec<_> = reached.iter().flat_map(|node| &node.ends).copied().collect();
        positions.sort_unstable();
        positions
    }
}

impl Node {
    fn children(&self, segment: &str) -> impl Iterator<Item = usize> {
        let variable = self.variable.iter().filter(move |((prefix, suffix), _)| {
            let middle = segment.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
            middle.is_some_and(|middle| !middle.is_empty())
        });
        variable.map(|(_, at)| at).chain(self.fixed.get(&segment.to_ascii_lowercase())).copied()
    }
}

/// Of the keys that a path fits, servers prefer fixed segments, and then those like `{id}:cancel`.
pub(crate) fn specificity(key: &str) -> (usize, usize) {
    let all = || segments(split(key).0).map(around_variables);
    let partly_fixed = all().flatten().filter(|around| *around != ("", ""));
    (all().filter(Option::is_none).count(), partly_fixed.count())
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

fn around_variables(segment: &str) -> Option<(&str, &str)> {
    Some((segment.split_once('{')?.0, segment.rsplit_once('}')?.1))
}
