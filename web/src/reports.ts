// The reports of `sextant report`, for the selected range.
export function renderReports(): void {}
