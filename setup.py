"""Packaging. Environment markers choose the stack; BUILD.md describes both."""

import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'VERSION = "(.+)"', (HERE / "ssd_tf/version.py").read_text("utf-8"))[0]
PACKAGES = ["experiments", "flags", "ssd_tf", "ddn", "seqtag"]

PAPER_STACK = 'python_version < "3.12"'
CURRENT_STACK = 'python_version >= "3.12"'
# tensorflow-addons has no build for Windows or Arm Linux. Our own CRF stands in for it there.
HAS_ADDONS = (
    f'{PAPER_STACK} and (sys_platform == "darwin" or '
    '(sys_platform == "linux" and platform_machine == "x86_64"))'
)
CLUSTER = ["dask[distributed]>=2024.1"]
SERVE = ["fastapi>=0.115", "pydantic>=2.8", "uvicorn>=0.30"]
SPACY = ["spacy>=3.8"]
WORKBOOKS = ["defusedxml>=0.7", "openpyxl>=3.1", "xlsxwriter>=3.3.8"]
TABLES = [
    f"pyarrow>=14,<26; {PAPER_STACK}",  # 26 needs NumPy 2, and does not declare that.
    f"pyarrow>=14; {CURRENT_STACK}",
    *WORKBOOKS,
]
DOCUMENTS = [*WORKBOOKS, "pypdfium2>=5.16", "python-docx>=1.2"]

setup(
    name="ssd-tf",
    version=VERSION,
    description="Sequence taggers for a domain or language with few labels, or none",
    long_description=(HERE / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license="MIT AND CC-BY-SA-4.0",  # The second is the primed weights' alone.
    python_requires=">=3.10",
    packages=find_packages(include=[*PACKAGES, *(f"{name}.*" for name in PACKAGES)]),
    package_data={
        "": ["py.typed"],
        "seqtag.corpora": ["*.json"],
        "experiments.reporting": ["*.json"],
        "ssd_tf.encoders": ["weights/*"],
        "ssd_tf.priming": ["*.json"],
        "ssd_tf.integrations.service": ["page/*"],
    },
    entry_points={
        "console_scripts": ["ssd-tf = ssd_tf.__main__:main"],
        "spacy_factories": ["ssd_tf = ssd_tf.integrations.spacy_component:make_component"],
    },
    install_requires=[
        f"tensorflow==2.15.1; {PAPER_STACK}",
        f"tensorflow-addons==0.23.0; {HAS_ADDONS}",
        f"setuptools<81; {PAPER_STACK}",  # Its TensorBoard imports pkg_resources.
        f"tensorflow>=2.18; {CURRENT_STACK}",
        "absl-py>=2.0",
        "chardet>=7.8",
        "filelock>=3.12",
        "google-re2>=1.1",
        "huggingface_hub>=0.24",
        "icu4py>=1.1",
        "joblib>=1.3",
        "langcodes[data]>=3.5",
        "matplotlib>=3.7",
        "numba>=0.59",
        "numpy>=1.24",
        "onnx>=1.17,!=1.19.0",  # That one fails to import beside TensorFlow 2.15's ml_dtypes.
        "onnxruntime>=1.23",
        "pebble>=5.1",
        "phonenumberslite>=8.13",
        "pillow>=9.0",
        "platformdirs>=3.0",
        "python-crfsuite>=0.9.10",
        "regex>=2023.3.23",
        "requests>=2.33",  # Earlier ones warn of chardet 7.
        "rich>=13.0",
        "safetensors>=0.4.5",
        "scikit-learn>=1.4",
        "scipy>=1.11.1",
        "sentencex>=1.0.20",
        "seqeval>=1.2.2",
        "tensorboard",
        "threadpoolctl>=3.1",
        "tokenizers>=0.23.3",
    ],
    extras_require={
        "gpu": [
            # 2.15.1's own extra pins cuDNN 8.9.
            f'tensorflow[and-cuda]==2.15.1; {PAPER_STACK} and sys_platform == "linux"',
            f'tensorflow[and-cuda]; {CURRENT_STACK} and sys_platform == "linux"',
            # 9.11 is reported to have dropped Pascal cards, such as the paper's GTX 1080.
            f'nvidia-cudnn-cu12<9.11; {CURRENT_STACK} and sys_platform == "linux"',
        ],
        "cluster": CLUSTER,
        "pretrained": [],  # Released docs name these two.
        "export": [],
        "documents": DOCUMENTS,
        "serve": SERVE,
        "spacy": SPACY,
        "tables": TABLES,
        # Flair and spaCy are in benchmarks/requirements.txt.
        "bench": [*DOCUMENTS, "hmmlearn", "psutil", "reportlab>=5.2"],
        "dev": [
            *CLUSTER,
            *DOCUMENTS,
            *SERVE,
            *SPACY,
            *TABLES,
            "hmmlearn",
            "hypothesis",
            "import-linter>=2.18",
            "mypy",
            "playwright>=1.45",
            "psutil",
            "pytest",
            "pytest-xdist",
            "reportlab>=5.2",
            "ruff",
            "trustme>=1.0",
        ],
    },
)
