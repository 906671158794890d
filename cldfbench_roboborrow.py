"""The dataset's entry point for cldfbench."""

import argparse
import dataclasses

import pylexibank
from cldfbench import CLDFSpec

from lexibank_roboborrow.cli_util import handle_errors
from lexibank_roboborrow.dataset.writer import DatasetWriter, FormRow
from lexibank_roboborrow.sources.dataset_directory import DATASET_ID, DatasetDirectory
lazy from lexibank_roboborrow.dataset.build import build_dataset
lazy from lexibank_roboborrow.reports.overview import write_overview
lazy from lexibank_roboborrow.sources import download, raw_writer


class Dataset(pylexibank.Dataset):
    """The roboborrow dataset, located in the active dataset directory."""

    id = DATASET_ID
    lexeme_class = FormRow

    def __init__(self, *catalogs: object) -> None:
        self.dir = DatasetDirectory.get_active().path
        super().__init__(*catalogs)

    def cldf_specs(self) -> CLDFSpec:
        return dataclasses.replace(super().cldf_specs(), writer_cls=DatasetWriter)

    def _ensure_writable_directory(self) -> None:
        """Point `self.dir` at a writable copy of the dataset, if it is in site-packages."""
        self.dir = self.datadir_cls(DatasetDirectory.get_active().ensure_writable().path)

    # The inherited versions of these three methods overwrite README.md, LICENSE and a valid cldf/.

    def _cmd_download(self, args: argparse.Namespace) -> None:
        with handle_errors(args):
            extract = download.download_dump(DatasetDirectory.get_active().profile)
            raw_writer.write_raw_source(extract, DatasetDirectory.get_active(), overwrite=True)

    def _cmd_makecldf(self, args: argparse.Namespace) -> None:
        with handle_errors(args):
            self._ensure_writable_directory()
            with build_dataset(self, args) as output_directory:
                write_overview(output_directory, DatasetDirectory.get_active())

    def _cmd_readme(self, args: argparse.Namespace) -> None:
        args.log.info("README.md is not generated. Each build describes itself in cldf/README.md.")
