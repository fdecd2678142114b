import { lazy } from 'react';

// These components bring large libraries, which start-up does without.
export const Markdown = lazy(() => import('./Markdown.tsx'));
export const CodeView = lazy(() => import('./CodeView.tsx'));
