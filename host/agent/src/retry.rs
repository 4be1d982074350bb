/// How often work that the engine loses is tried, in all.
const ATTEMPTS: usize = 3;

pub(crate) fn retrying<T, E>(
    is_lost: impl Fn(&E) -> bool,
    work: impl Fn() -> Result<T, E>,
) -> Result<T, E> {
    let mut early = (1..ATTEMPTS).map(|_| work());
    early.find(|result| !result.as_ref().is_err_and(&is_lost)).unwrap_or_else(&work)
}
